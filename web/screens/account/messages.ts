import { say } from "../../i18n/locale.ts";

export const t = {
  signInTitle: say("Sign in to Madang", "마당에 로그인"),
  signIn: say("Sign in", "로그인"),
  signUpTitle: say("Create your account", "계정 만들기"),
  signUp: say("Create account", "가입하기"),
  name: say("Name", "이름"),
  email: say("Email", "이메일"),
  password: say("Password", "비밀번호"),
  invitation: say("Invitation code", "초대 코드"),
  invitationHint: say("This Madang is by invitation. An admin can make one.", "초대받은 사람만 가입할 수 있습니다."),
  closed: say("This Madang takes no new accounts.", "지금은 새 계정을 받지 않습니다."),
  noAccount: say("New here?", "처음이신가요?"),
  toSignUp: say("Create an account", "계정 만들기"),
  hasAccount: say("Have an account?", "이미 계정이 있나요?"),
  forgot: say(
    "Forgot your password? An admin can give you a reset link.",
    "비밀번호를 잊었다면 관리자에게 재설정 링크를 요청하세요.",
  ),
  continueWith: say(
    (provider: string) => `Continue with ${provider}`,
    (provider) => `${provider} 계정으로 계속하기`,
  ),
  socialFailed: say("The sign-in with that provider did not finish.", "외부 계정 로그인을 마치지 못했습니다."),
  socialDenied: say("It was declined at the provider.", "제공자 화면에서 거절되었습니다."),
  socialNotLinked: say(
    "This email address already has an account. Sign in the way you did before.",
    "이미 가입된 이메일입니다. 전에 쓰던 방법으로 로그인해 주세요.",
  ),
  socialOther: say(
    (code: string) => `Try again. A new account may need an invitation. (${code})`,
    (code) => `다시 시도해 주세요. 새 계정에는 초대가 필요할 수 있습니다. (${code})`,
  ),
  resetTitle: say("Set a new password", "새 비밀번호 설정"),
  newPassword: say("New password", "새 비밀번호"),
  reset: say("Set password", "비밀번호 설정"),
  resetDone: say(
    "Your password is set, and every browser is signed out.",
    "비밀번호를 설정했고, 모든 브라우저에서 로그아웃되었습니다.",
  ),
  resetSpent: say("This link is used up or has expired.", "이미 사용했거나 만료된 링크입니다."),
  resetSpentHint: say("Ask an admin for a new one.", "관리자에게 새 링크를 요청해 주세요."),
  setupTitle: say("Set up Madang", "마당 설정 시작"),
  setupHint: say(
    "The first admin invites people, gives roles and reviews servers.",
    "첫 관리자는 사람을 초대하고, 역할을 정하고, 서버를 심사합니다.",
  ),
  setupDone: say("This Madang already has an admin.", "이미 관리자가 있습니다."),
  setupToken: say("Setup token", "설정 토큰"),
  setupTokenHint: say("The value of SETUP_TOKEN.", "SETUP_TOKEN에 설정한 값입니다."),
  becomeAdmin: say("Become the admin", "관리자 되기"),
  createAdmin: say("Create the admin account", "관리자 계정 만들기"),
  signedInAs: say(
    (email: string) => `You are signed in as ${email}.`,
    (email) => `${email} 계정으로 로그인되어 있습니다.`,
  ),
  toMarket: say("Go to the market", "마켓으로 가기"),
};
