// Forges act on what they find in a pull request or a commit message: they notify, link and close.

const zeroWidth = '\u200b';

/**
 * Looks the same, but names no person, issue, address or emoji. A code span would not do: GitLab looks for "Closes #1"
 * in the raw text, and so does GitHub once a description has become the message of a squashed commit.
 */
export function withoutReferences(text: string): string {
  return text.replace(/[@#!](?=\S)|:(?=[/a-z_+-])|www(?=\.)|(?:[A-Z][A-Z\d_]+|[Gg][Hh])-(?=\d)/g, `$&${zeroWidth}`);
}

/** One line of anyone's text, which stays text in a forge's Markdown, in a list or a table too. */
export function inert(text: string): string {
  return withoutReferences(text.replace(/\s+/g, ' ').trim())
    .replace(/[\\`*[\]<>|~$&]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
    .replace(/^(\d*)([#+/=.)-])/, (start, digits: string, mark: string) =>
      digits && !'.)'.includes(mark) ? start : `${digits}\\${mark}`,
    );
}

const reference = String.raw`(?:[\w./-]*[#!]\d+|GH-\d+|https?://\S+/(?:issues|pulls?|work_items)/\d+)`;
const closing = new RegExp(
  String.raw`\b((?:clos|fix|resolv|implement|reopen)(?:e|es|ed|s|ing)?)\b:?\s*(?:issues?\s+)?(${reference}(?:(?:\s*,|\s+and|\s*,\s*and)?\s+${reference})*)`,
  'gi',
);

/** Turns "Fixes #12" into "Fixes (see #12)", unless `allowed` names that issue too. */
export function closingOnly(message: string, allowed: string): string {
  const named = (text: string): string[] => text.match(/[#!]\d+|GH-\d+|\/(?:issues|pulls?|work_items)\/\d+/gi) ?? [];
  return message.replace(closing, (whole, verb: string, references: string) =>
    named(references).every((it) => named(allowed).includes(it)) ? whole : `${verb} (see ${references})`,
  );
}
