import type { Price } from './price.ts';
import type { ModelApi } from './routes.ts';

/** What authorises one request. */
export interface Grant {
  secret: string;
  /** A login's token is always sent as a bearer token. A key goes in whichever header the agent used for its own. */
  bearer?: boolean;
  headers?: Record<string, string>;
}

export interface Credential {
  /** `refused` is a secret that the provider has just turned down. Throws a `GatewayError` if there is none to give. */
  grant(refused?: string): Promise<Grant>;
  /** Every secret that it has held so far. */
  readonly secrets: readonly string[];
}

/** The provider behind a gateway. */
export interface Upstream {
  baseUrl(api: ModelApi): string;
  /** Null for a server that takes no key. */
  credential: Credential | null;
  /** Null when Belay does not know what the model costs. */
  priceOf(model: string): Price | null;
  /** Fields of a request that this provider refuses. */
  refusedFields?: string[];
}

export function keyCredential(grant: Grant): Credential {
  return { grant: () => Promise.resolve(grant), secrets: [grant.secret] };
}
