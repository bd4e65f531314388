// People write `$BELAY_REPORT` and `$BELAY_CHANGED` without quotes, and the shell would split their paths at spaces.

const quotedOrBare = /'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$(\w+)|\$\{(\w+)\}/gs;

/** Puts `word` wherever the variable stands outside quotes. */
export function replaceBare(command: string, name: string, word: string): string {
  return command.replace(quotedOrBare, (text, plain?: string, braced?: string) =>
    (plain ?? braced) === name ? word : text,
  );
}

/** In a form that is one word whether or not it turns out to be inside double quotes after all. */
export function quoteReportPath(command: string): string {
  return replaceBare(command, 'BELAY_REPORT', '${BELAY_REPORT+"$BELAY_REPORT"}');
}
