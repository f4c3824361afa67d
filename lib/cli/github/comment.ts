// Keeps one comment on a pull request, through GitHub's REST API.
import { deadlineMs } from "../../pulumi/host/deadline";
import { readJsonFile } from "../../pulumi/json-file";

export interface PullRequest {
  readonly api: string;
  readonly repository: string;
  readonly number: number;
  readonly token: string;
}

interface Event {
  readonly pull_request?: { readonly number: number };
  readonly issue?: { readonly number: number; readonly pull_request?: object };
}

/** The pull request that the workflow runs for, if any. */
export function pullRequestOf(env: NodeJS.ProcessEnv, token: string): PullRequest | undefined {
  const { GITHUB_API_URL: api, GITHUB_REPOSITORY: repository, GITHUB_EVENT_PATH: eventFile } = env;
  if (!api || !repository || !eventFile) return undefined;
  const { pull_request: pull, issue } = readJsonFile(eventFile) as Event;
  const number = pull?.number ?? (issue?.pull_request && issue.number);
  return number === undefined ? undefined : { api, repository, number, token };
}

export class GitHubError extends Error {}

async function request<Answer>({ api, token }: PullRequest, method: string, path: string, body?: object) {
  const response = await fetch(api + path, {
    method,
    headers: {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      "user-agent": "replace-guard",
    },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(deadlineMs()),
  });
  if (!response.ok) throw new GitHubError(`GitHub answered ${response.status}`);
  return (await response.json()) as Answer;
}

interface Comment {
  readonly id: number;
  readonly body?: string;
  readonly user?: { readonly login: string; readonly type: string } | null;
}

const PAGE_SIZE = 100;
const MAX_PAGES = 100;

const commentsPath = ({ repository, number }: PullRequest) => `/repos/${repository}/issues/${number}/comments`;

/** Anybody can paste the marker. The workflow's own token, like an app's, writes as a bot and has no user. */
async function isOurs(pull: PullRequest, { user }: Comment): Promise<boolean> {
  if (user?.type === "Bot") return true;
  const self = await request<{ login: string }>(pull, "GET", "/user").catch(() => undefined);
  return self !== undefined && self.login === user?.login;
}

async function findComment(pull: PullRequest, marker: string): Promise<Comment | undefined> {
  for (let page = 1; page <= MAX_PAGES; page++) {
    const comments = await request<Comment[]>(pull, "GET", `${commentsPath(pull)}?per_page=${PAGE_SIZE}&page=${page}`);
    for (const comment of comments) {
      if (comment.body?.startsWith(marker) && (await isOurs(pull, comment))) return comment;
    }
    if (comments.length < PAGE_SIZE) break;
  }
  return undefined;
}

/** Rewrites the comment that has this key. Where there is none, one is made only if `isNews`. */
export async function keepComment(
  pull: PullRequest,
  { key, text, isNews }: { key: string; text: string; isNews: boolean },
): Promise<void> {
  const marker = `<!-- replace-guard ${key} -->`;
  const body = `${marker}\n${text}`;
  const existing = await findComment(pull, marker);
  if (existing) await request(pull, "PATCH", `/repos/${pull.repository}/issues/comments/${existing.id}`, { body });
  else if (isNews) await request(pull, "POST", commentsPath(pull), { body });
}
