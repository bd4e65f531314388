import {
  resolveParentProxy,
  selectParentProxyUrl,
  shouldBypassParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';

/** The proxy that the user's variables name for an address, by the rules that a sandbox's traffic follows too. */
export function proxyFor({ hostname, protocol }: URL): URL | undefined {
  const proxies = resolveParentProxy();
  if (!proxies || shouldBypassParentProxy(proxies, hostname)) return undefined;
  return selectParentProxyUrl(proxies, { isHttps: protocol === 'https:' });
}
