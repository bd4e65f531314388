// A shorter key is a placeholder for a server that needs none, such as "lm-studio", and may well be in the model's code.
const shortestSecret = 12;
const mask = '[redacted]';

/** Removes secrets from bytes as they stream past. It holds back only an end that could be the start of one. */
export class Scrubber {
  readonly #secrets: string[];
  #held = '';

  constructor(secrets: readonly string[]) {
    // JSON may write a slash with a backslash before it.
    const forms = secrets.flatMap((secret) => [secret, secret.replaceAll('/', '\\/')]);
    this.#secrets = [...new Set(forms)].filter((secret) => secret.length >= shortestSecret);
  }

  text(whole: string): string {
    return this.#secrets.reduce((rest, secret) => rest.replaceAll(secret, mask), whole);
  }

  push(bytes: Buffer): Buffer {
    // In Latin-1 each byte is one character, so text that is cut inside a character comes out as it went in.
    const text = this.text(this.#held + bytes.toString('latin1'));
    const cut = Math.min(text.length, ...this.#secrets.map((secret) => unfinishedAt(text, secret)));
    this.#held = text.slice(cut);
    return Buffer.from(text.slice(0, cut), 'latin1');
  }

  end(): Buffer {
    return Buffer.from(this.#held, 'latin1');
  }
}

function unfinishedAt(text: string, secret: string): number {
  let at = text.indexOf(secret.charAt(0), Math.max(0, text.length - secret.length + 1));
  while (at !== -1 && !secret.startsWith(text.slice(at))) at = text.indexOf(secret.charAt(0), at + 1);
  return at === -1 ? text.length : at;
}
