import { localize } from "../../i18n/locale.ts";

export const t = {
  signInTitle: localize("Sign in to Madang", "마당에 로그인"),
  signIn: localize("Sign in", "로그인"),
  signUpTitle: localize("Create your account", "계정 만들기"),
  signUp: localize("Create account", "가입하기"),
  name: localize("Name", "이름"),
  email: localize("Email", "이메일"),
  password: localize("Password", "비밀번호"),
  invitation: localize("Invitation code", "초대 코드"),
  invitationHint: localize(
    "This Madang is by invitation. An admin can make one.",
    "초대받은 사람만 가입할 수 있습니다.",
  ),
  closed: localize("This Madang takes no new accounts.", "지금은 새 계정을 받지 않습니다."),
  noAccount: localize("New here?", "처음이신가요?"),
  toSignUp: localize("Create an account", "계정 만들기"),
  hasAccount: localize("Have an account?", "이미 계정이 있나요?"),
  forgot: localize(
    "Forgot your password? An admin can give you a reset link.",
    "비밀번호를 잊었다면 관리자에게 재설정 링크를 요청하세요.",
  ),
  adminPassword: localize("Admins: sign in with a password", "관리자: 비밀번호로 로그인"),
  domains: localize(
    (domains: string) => `Without an invitation, use a provider and an address at ${domains}.`,
    (domains) => `초대가 없다면 ${domains} 주소로 로그인 제공자를 통해 가입해 주세요.`,
  ),
  continueWith: localize(
    (provider: string) => `Continue with ${provider}`,
    // "Single sign-on" is the default of OIDC_NAME, and no provider's name.
    (provider) => (provider === "Single sign-on" ? "통합 로그인(SSO)으로 계속하기" : `${provider} 계정으로 계속하기`),
  ),
  socialFailed: localize("The sign-in with that provider did not finish.", "외부 계정 로그인을 마치지 못했습니다."),
  socialDenied: localize("It was declined at the provider.", "제공자 화면에서 거절되었습니다."),
  socialNotLinked: localize(
    "This email address already has an account. Sign in the way you did before, or ask an admin to confirm its address.",
    "이미 가입된 이메일입니다. 전에 쓰던 방법으로 로그인하거나, 관리자에게 주소 확인을 요청해 주세요.",
  ),
  socialNoEmail: localize(
    "The provider gave no email address. Try again, and agree to share yours.",
    "제공자가 이메일 주소를 알려 주지 않았습니다. 다시 시도하면서 이메일 제공에 동의해 주세요.",
  ),
  socialOther: localize(
    (code: string) => `Try again. (${code})`,
    (code) => `다시 시도해 주세요. (${code})`,
  ),
  resetTitle: localize("Set a new password", "새 비밀번호 설정"),
  newPassword: localize("New password", "새 비밀번호"),
  reset: localize("Set password", "비밀번호 설정"),
  resetDone: localize(
    "Your password is set, and every browser is signed out.",
    "비밀번호를 설정했고, 모든 브라우저에서 로그아웃되었습니다.",
  ),
  resetSpent: localize("This link is used up or has expired.", "이미 사용했거나 만료된 링크입니다."),
  resetSpentHint: localize("Ask an admin for a new one.", "관리자에게 새 링크를 요청해 주세요."),
  setupTitle: localize("Set up Madang", "마당 설정 시작"),
  setupHint: localize(
    "The first admin invites people, gives roles and reviews servers.",
    "첫 관리자는 사람을 초대하고, 역할을 정하고, 서버를 심사합니다.",
  ),
  setupDone: localize("This Madang already has an admin.", "이미 관리자가 있습니다."),
  setupToken: localize("Setup token", "설정 토큰"),
  setupTokenHint: localize("The value of SETUP_TOKEN.", "SETUP_TOKEN에 설정한 값입니다."),
  becomeAdmin: localize("Become the admin", "관리자 되기"),
  createAdmin: localize("Create the admin account", "관리자 계정 만들기"),
  signedInAs: localize(
    (email: string) => `You are signed in as ${email}.`,
    (email) => `${email} 계정으로 로그인되어 있습니다.`,
  ),
  toMarket: localize("Go to the market", "마켓으로 가기"),
};
