import { extname } from 'node:path';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';

/** Something that is shaped like a credential. */
export interface Match {
  /** The rule's name, such as "github". */
  kind: string;
  text: string;
}

// Without the one that lets a comment in the file turn the search off.
const scanners = rules.filter(({ meta }) => !meta.id.endsWith('-filter-comments'));

/** secretlint has no rule for Google's or OpenRouter's keys, Claude's tokens, or a private key that is encrypted. */
const alsoKnown: [string, RegExp][] = [
  ['google', /\bAIza[\w-]{35}/g],
  ['model provider', /\bsk-(?:(?:ant|proj|or)-[\w-]{20,}|[A-Za-z0-9]{32,})/g],
  ['privatekey', /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[rn])+[\w+/:,-]{8}[^\n]{0,80}/g],
];

/**
 * Runs secretlint's recommended rules on a text. They are called directly: its own runner keeps a profile of every call
 * for the life of the process, and searches all of it on each.
 */
export async function scanText(path: string, content: string): Promise<Match[]> {
  const matches: Match[] = [];
  // One rule would read a .p12 from the disk, where this file is not.
  const ext = extname(path) === '.p12' ? '' : extname(path);
  const source = { content, ext, filePath: path, contentType: 'text' } as SecretLintSourceCode;
  for (const rule of scanners) {
    const kind = rule.meta.id.replace('@secretlint/secretlint-rule-', '');
    const context: SecretLintRuleContext = {
      sharedOptions: {},
      ignore() {},
      createTranslator: () => (messageId) => ({ messageId: String(messageId), message: '', data: undefined }),
      report({ message, range }) {
        if (message.messageId !== 'AWSAccountID') matches.push({ kind, text: toEndOfWord(content, range) });
      },
    };
    await rule.create(context, { enableIDScanRule: true }).file?.(source);
  }
  for (const [kind, pattern] of alsoKnown) for (const [text] of content.matchAll(pattern)) matches.push({ kind, text });
  return matches;
}

/** Some rules' ranges start at the name and end short of the value's end, so two values could look the same. */
function toEndOfWord(content: string, [start, end]: readonly [number, number]): string {
  return content.slice(start, end) + (/^[\w+/=-]*/.exec(content.slice(end, end + 100))?.[0] ?? '');
}
