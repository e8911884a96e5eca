/** Makes the principal of a user who is signed in by cookie, for tests that call the Worker's functions directly. */
export function signedIn(id: string, role = "user", teams = {}) {
  return { user: { id, role, name: id, email: `${id}@example.com` }, teams, via: { type: "cookie" } };
}
