import { GitHub, githubSettings } from "../../../cli/shared/github";
import { ACTIONS_BOT, GitHubStandIn } from "../../support/github";

let server: GitHubStandIn;
let github: GitHub;
beforeEach(async () => {
  server = await GitHubStandIn.start();
  github = new GitHub(githubSettings(server.env));
});
afterEach(() => server.stop());

const STRANGER = { login: "stranger", type: "User" } as const;
const MARKER = "<!-- keelson:review -->\n";
const writes = () => server.requests.filter((request) => !request.startsWith("GET"));

test("one comment is made, left alone while it is current, and then edited", async () => {
  const actions = [];
  for (const body of ["first", "first", "second"]) actions.push((await github.keepComment(7, "review", body)).action);
  expect(actions).toEqual(["created", "unchanged", "updated"]);
  expect(server.comments.map(({ body }) => body)).toEqual([`${MARKER}second`]);
  expect(writes()).toHaveLength(2);
});

test("the comment is found on a later page, past a stranger's copy and another key's, and a double is removed", async () => {
  server.comments = Array.from({ length: 250 }, (_, id) => ({ id, thread: 7, user: STRANGER, body: `${MARKER}mine` }));
  server.comments.push(
    { id: 300, thread: 7, user: ACTIONS_BOT, body: "<!-- keelson:review-staging -->\nother" },
    { id: 301, thread: 7, user: ACTIONS_BOT, body: `${MARKER}old` },
    { id: 302, thread: 7, user: ACTIONS_BOT, body: `${MARKER}double` },
  );
  await github.keepComment(7, "review", "new");
  expect(writes()).toEqual([
    "DELETE /repos/acme/platform/issues/comments/302",
    "PATCH /repos/acme/platform/issues/comments/301",
  ]);
});

test("a person's token edits only that person's comment", async () => {
  server.user = { login: "operator", type: "User" };
  server.comments = [ACTIONS_BOT, server.user].map((user, id) => ({ id, thread: 7, user, body: `${MARKER}old` }));
  await github.keepComment(7, "review", "new");
  expect(server.comments.map(({ body }) => body.slice(MARKER.length))).toEqual(["old", "new"]);
});

const resetIn = (seconds: number) => ({
  "x-ratelimit-remaining": "0",
  "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + seconds),
});

test.each([
  ["a rate limit", () => ({ status: 403, message: "API rate limit exceeded", headers: resetIn(0) })],
  [
    "a secondary rate limit",
    () => ({ status: 429, message: "You have exceeded a secondary rate limit", headers: { "retry-after": "1" } }),
  ],
  ["a server error", () => ({ status: 502, message: "Bad Gateway" })],
])("%s is waited out", async (_, refusal) => {
  server.refusals.push(refusal());
  await github.keepComment(7, "review", "report");
  expect(server.comments).toHaveLength(1);
});

test.each([
  [{ status: 403, message: "API rate limit exceeded", headers: resetIn(3000) }, /when the rate limit has reset/],
  [{ status: 403, message: "Resource not accessible by integration" }, /"pull-requests: write"/],
  [{ status: 401, message: "Bad credentials" }, /Check GITHUB_TOKEN/],
])("a refusal that waiting cannot mend names its remedy: %j", async (refusal, remedy) => {
  server.refusals.push(refusal);
  await expect(github.keepComment(7, "review", "report")).rejects.toThrow(remedy);
  expect(server.requests).toHaveLength(1);
});

test("one issue is opened, edited and closed, and a pull request is never taken for it", async () => {
  const body = "<!-- keelson:drift -->\n";
  server.issues.push({ id: 1, number: 1, title: "", state: "open", user: ACTIONS_BOT, body, pull_request: {} });
  expect(await github.closeIssue("drift", "Clean.")).toBeUndefined();
  await github.keepIssue("drift", "Drift", "one");
  await github.keepIssue("drift", "More drift", "two");
  await github.closeIssue("drift", "Clean.");
  expect(server.issues).toMatchObject([
    { state: "open" },
    { title: "More drift", body: `${body}two`, state: "closed" },
  ]);
  expect(server.comments).toMatchObject([{ body: "Clean." }]);
});

test("missing settings are named", () => {
  expect(() => githubSettings({})).toThrow(/GITHUB_TOKEN/);
  expect(() => githubSettings({ GITHUB_TOKEN: "t", GITHUB_REPOSITORY: "platform" })).toThrow(/owner\/name/);
});
