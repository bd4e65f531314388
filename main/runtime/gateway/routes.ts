/** The model APIs that the gateway speaks. `codeAssist` is the one behind a Google login. */
export type ModelApi = 'messages' | 'chat' | 'responses' | 'gemini' | 'codeAssist';

export interface Route {
  api: ModelApi;
  /** What follows the provider's base address. */
  path: string;
  /** It runs a model, and so costs money. */
  metered: boolean;
}

const version = String.raw`/v1(?:beta)?`;
const geminiModel = String.raw`/models/[\w.-]+`;
const accountCalls = 'countTokens|loadCodeAssist|onboardUser|retrieveUserQuota|listExperiments|fetchAdminControls';

const routes = (
  [
    ['messages', true, `POST ${version}(/messages)`],
    ['messages', false, `POST ${version}(/messages/count_tokens)`],
    ['chat', true, `POST ${version}(/chat/completions)`],
    ['chat', false, `GET ${version}(/models)`],
    ['responses', true, `POST ${version}(/responses(?:/compact)?)`],
    ['gemini', true, `POST ${version}(${geminiModel}:(?:generateContent|streamGenerateContent))`],
    ['gemini', false, `POST ${version}(${geminiModel}:countTokens)`],
    ['codeAssist', true, 'POST (/v1internal:(?:generateContent|streamGenerateContent))'],
    ['codeAssist', false, `POST (/v1internal:(?:${accountCalls}))`],
    ['codeAssist', false, String.raw`GET (/v1internal/operations/[\w-][\w.-]*)`],
  ] as const
).map(([api, metered, pattern]) => ({ api, metered, pattern: new RegExp(`^${pattern}$`) }));

/** Null for everything else that a key could do, such as reading files, starting batches or making more keys. */
export function routeOf(method: string, pathname: string): Route | null {
  for (const { api, metered, pattern } of routes) {
    const path = pattern.exec(`${method} ${pathname}`)?.[1];
    if (path) return { api, path, metered };
  }
  return null;
}
