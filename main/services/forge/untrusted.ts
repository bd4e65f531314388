import { printable } from '#main/system/platform/printable.ts';

/** Without the characters that a model would read and a person would not see. */
export function visibleText(text: string): string {
  return printable(text.replace(/\r\n?/g, '\n')).replace(/[\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu, '');
}

/** Markdown as the forge's page shows it, which is without its comments, except in code. */
export function shownText(markdown: string): string {
  const codeOrComment = /^ {0,3}(`{3,}|~{3,})[^]*?(?:^ {0,3}\1|$(?![^]))|`[^`\n]*`|(<!--[^]*?(?:-->|$(?![^])))/gm;
  return visibleText(markdown)
    .replace(codeOrComment, (match, _fence, comment) => (comment ? '' : match))
    .trim();
}

/** Empty for anything but a web address. */
export function webLink(url: string): string {
  return /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url).href : '';
}
