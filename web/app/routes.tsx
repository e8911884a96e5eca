import { lazy, type ReactNode } from "react";
import { Route, Switch } from "wouter";
import { Market } from "../screens/market/market.tsx";
import { NotFound, RequireMarket, RequireRegistration, RequireSignIn } from "./guards.tsx";

// The market is the front page, so it comes with the app. Every other screen loads when it is opened.
const Activity = lazy(() => import("../screens/activity/activity.tsx"));
const Approval = lazy(() => import("../screens/approvals/approval.tsx"));
const Approvals = lazy(() => import("../screens/approvals/approvals.tsx"));
const Chat = lazy(() => import("../screens/chat/chat.tsx"));
const Compare = lazy(() => import("../screens/chat/compare/compare.tsx"));
const Consent = lazy(() => import("../screens/consent/consent.tsx"));
const Import = lazy(() => import("../screens/import/import.tsx"));
const Listing = lazy(() => import("../screens/listing/listing.tsx"));
const MyServers = lazy(() => import("../screens/my-servers/my-servers.tsx"));
const Reference = lazy(() => import("../screens/reference/reference.tsx"));
const Register = lazy(() => import("../screens/register/register.tsx"));
const ResetPassword = lazy(() => import("../screens/account/reset-password.tsx"));
const Review = lazy(() => import("../screens/review/review.tsx"));
const Reviews = lazy(() => import("../screens/review/queue.tsx"));
const Settings = lazy(() => import("../screens/settings/settings.tsx"));
const Setup = lazy(() => import("../screens/account/setup.tsx"));
const SharedDialogue = lazy(() => import("../screens/chat/share/shared-dialogue.tsx"));
const SignIn = lazy(() => import("../screens/account/sign-in.tsx"));
const SignUp = lazy(() => import("../screens/account/sign-up.tsx"));
const Team = lazy(() => import("../screens/teams/team.tsx"));
const Teams = lazy(() => import("../screens/teams/teams.tsx"));

export function AppRoutes(): ReactNode {
  return (
    <Switch>
      <Route path="/">
        <RequireMarket>
          <Market />
        </RequireMarket>
      </Route>
      <Route path="/servers/:slug/:tab?">
        {({ slug, tab }) => (
          <RequireMarket>
            <Listing key={slug} slug={slug} tab={tab} />
          </RequireMarket>
        )}
      </Route>
      <Route path="/register">
        <RequireRegistration>
          <Register />
        </RequireRegistration>
      </Route>
      <Route path="/chat/:id?">
        {({ id }) => (
          <RequireSignIn>
            <Chat id={id} />
          </RequireSignIn>
        )}
      </Route>
      <Route path="/compare/:id?">
        {({ id }) => (
          <RequireSignIn>
            <Compare key={id} id={id} />
          </RequireSignIn>
        )}
      </Route>
      <Route path="/shares/:id">{({ id }) => <SharedDialogue key={id} id={id} />}</Route>
      <Route path="/import">
        <RequireRegistration>
          <Import />
        </RequireRegistration>
      </Route>
      <Route path="/mine">
        <RequireSignIn>
          <MyServers />
        </RequireSignIn>
      </Route>
      <Route path={/^\/reviews(?:\/(?<tab>suspended|log))?\/?$/}>
        {({ tab }) => (
          <RequireSignIn roles={["reviewer", "admin"]}>
            <Reviews tab={tab} />
          </RequireSignIn>
        )}
      </Route>
      <Route path="/reviews/:id">
        {({ id }) => (
          <RequireSignIn>
            <Review key={id} id={id} />
          </RequireSignIn>
        )}
      </Route>
      <Route path="/settings/:tab?">
        {({ tab }) => (
          <RequireSignIn>
            <Settings tab={tab} />
          </RequireSignIn>
        )}
      </Route>
      <Route path="/teams/:slug?">
        {({ slug }) => <RequireSignIn>{slug ? <Team key={slug} slug={slug} /> : <Teams />}</RequireSignIn>}
      </Route>
      <Route path="/approvals/:id?">
        {({ id }) => <RequireSignIn>{id ? <Approval key={id} id={id} /> : <Approvals />}</RequireSignIn>}
      </Route>
      <Route path="/activity">
        <RequireSignIn>
          <Activity />
        </RequireSignIn>
      </Route>
      <Route path="/connect">
        <RequireSignIn>
          <Consent />
        </RequireSignIn>
      </Route>
      <Route path="/reference" component={Reference} />
      <Route path="/reset-password" component={ResetPassword} />
      <Route path="/sign-in" component={SignIn} />
      <Route path="/sign-up" component={SignUp} />
      <Route path="/setup" component={Setup} />
      <Route component={NotFound} />
    </Switch>
  );
}
