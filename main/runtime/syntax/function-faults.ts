import { inserting, replacing, type Edit } from './edits.ts';
import { became, type Fault, type Source } from './faults.ts';
import { isDocstring } from './inline-tests.ts';
import { codeIn, enclosing, field, type SyntaxNode } from './parse.ts';
import { onlyLogs, statementsIn } from './unmutated.ts';

const emptyStatement = /^(pass|\.\.\.|return( (undefined|null|None|nil))?;?)$/;
const failing = /^(throw|raise|panic|todo!|unimplemented!|unreachable!)(?!\w)/;
const emptyValue = /^(undefined|null|None|nil)$/;

/** The faults in what a function does as a whole, and in what it returns. */
export function functionFaults(node: SyntaxNode, source: Source): Fault[] {
  if (source.dialect.functions.includes(node.type)) return bodyFaults(node, source);
  if (!/^return(_statement|_expression)?$/.test(node.type)) return [];
  // A closure's result is not that of the function around it.
  const owner = enclosing(node, [
    ...source.dialect.functions,
    'closure_expression',
    'async_block',
    'lambda_expression',
  ]);
  const [value] = codeIn(node);
  return owner && value ? returnedFaults(value, owner, source) : [];
}

function returnedFaults(value: SyntaxNode, owner: SyntaxNode, source: Source): Fault[] {
  const blank = blankResult(owner, source);
  if (!blank || blank === value.text || emptyValue.test(value.text) || /^(true|false)$/i.test(value.text)) return [];
  const fault = became('returned', value, blank);
  // An empty result often only crashes the test that looks into it, so there is a second to try.
  if (source.dialect.nothing) return [fault, became('returned', value, '"mutant"')];
  // The old value stays in the text, so that what it names is still used.
  if (source.grammar === 'rust')
    return [{ ...fault, edit: replacing(value, `if true { ${blank} } else { ${value.text} }`) }];
  if (source.grammar !== 'go') return [fault];
  const start = value.parent?.startIndex ?? value.startIndex;
  return [{ ...fault, edit: inserting(start, `if true { return ${blank} }; `) }];
}

function bodyFaults(node: SyntaxNode, source: Source): Fault[] {
  const { grammar, dialect, text } = source;
  const body = field(node, 'body');
  const name = field(node, 'name');
  const subject = name ? `\`${name.text}\`` : 'the function';
  const whole: Fault['rows'] = [(name ?? node).startPosition.row, node.endPosition.row];
  const throws = (edit: Edit, how = 'throws'): Fault => ({
    kind: 'throw',
    description: `${subject} ${how}`,
    edit,
    rows: whole,
  });
  if (!body) {
    const closing = node.lastChild;
    return closing?.type === 'end' ? [throws(inserting(closing.startIndex, `${dialect.fail} `))] : [];
  }
  if (onlyLogs(body, text)) return [];
  if (!/block$|^(compound|body)_statement$/.test(body.type)) return returnedFaults(body, node, source);
  // Such a constructor declares fields by its parameters.
  if (name?.text === 'constructor' && codeIn(body).length === 0) return [];

  const statements = statementsIn(body).filter((it) => !isDocstring(it));
  const [first, last] = [statements[0], statements.at(-1)];
  const startWith = (statement: string): Edit => {
    if (grammar === 'ruby') return inserting(body.startIndex, `${statement} `);
    if (grammar !== 'python') return inserting(body.startIndex + 1, ` ${statement}`);
    if (first && last) return { start: first.startIndex, end: last.endIndex, insert: statement };
    return inserting((codeIn(body).at(-1) ?? body).endIndex, `; ${statement}`);
  };
  if (!first || !last || (first === last && emptyStatement.test(first.text))) return [throws(startWith(dialect.fail))];

  const isStub = first === last && failing.test(first.text);
  const faults = isStub ? [throws(startWith(dialect.fail), 'throws something else')] : [];
  const blank = blankResult(node, source);
  const returnsBlank = first === last && first.text.replace(/^return\s+|;$/g, '') === blank;
  // An unnamed function is part of a statement, which has better faults of its own.
  const isNamed = name !== null || grammar === 'cpp' || node.parent?.type === 'variable_declarator';
  if (blank !== null && !returnsBlank && isNamed && name?.text !== 'constructor') {
    const exit = `return${blank && ` ${blank}`}`;
    const guarded: Partial<Record<Source['grammar'], string>> = {
      python: exit,
      rust: `if true { ${exit}; }`,
      java: `if (true) ${exit};`,
    };
    faults.push({
      kind: 'function',
      description: `${subject} does nothing`,
      edit: startWith(guarded[grammar] ?? `${exit};`),
      rows: isStub ? whole : [whole[0], Math.max(whole[0], field(node, 'parameters')?.endPosition.row ?? 0)],
    });
  }
  // Rust and Ruby return their last expression.
  const isValue = !/statement$|declaration$|_item$|^return|^(if|unless|case|while)$/.test(last.type);
  if (!isStub && isValue && (grammar === 'rust' || grammar === 'ruby'))
    faults.push(...returnedFaults(last, node, source));
  return faults;
}

const rustBlanks: [RegExp, string][] = [
  [/^bool$/, 'false'],
  [/^[iu](\d+|size)$/, '0'],
  [/^f(32|64)$/, '0.0'],
  [/^&('\w+ )?str$/, '""'],
  [/^String$/, 'String::new()'],
  [/^Option</, 'None'],
  [/^Vec</, 'Vec::new()'],
  [/^(Hash|BTree)(Map|Set)</, 'Default::default()'],
  [/^(\w+::)*Result<\(\)|^fmt::Result$/, 'Ok(())'],
  [/^(\w+::)*Result<(bool|[iuf](\d+|size)|String|(Option|Vec)<.*>)[,>]/, 'Ok(Default::default())'],
];

const goBlanks: [RegExp, string][] = [
  [/^bool$/, 'false'],
  [/^(u?int\d*|float\d+|byte|rune)$/, '0'],
  [/^string$/, '""'],
  [/^(error$|any$|\*|\[\]|map\[|func\b|chan\b|interface\b)/, 'nil'],
];

const blankOf = (table: [RegExp, string][], type: string): string | undefined =>
  table.find(([pattern]) => pattern.test(type))?.[1];

/** An empty value that the function may return: '' if it returns none, and null if its type does not tell. */
function blankResult(owner: SyntaxNode, { grammar, dialect }: Source): string | null {
  if (!dialect.functions.includes(owner.type)) return null;
  const result = ['result', 'return_type', 'returns', 'type'].map((name) => field(owner, name)).find(Boolean);
  if (grammar === 'php' && result) return result.text === 'void' ? '' : null;
  if (dialect.nothing) return dialect.nothing;
  if (grammar === 'rust') return result ? (blankOf(rustBlanks, result.text) ?? null) : '';
  if (grammar === 'go') {
    const types = result?.type === 'parameter_list' ? codeIn(result).flatMap(goTypes) : result ? [result.text] : [];
    return types.map((type) => blankOf(goBlanks, type) ?? `*new(${type})`).join(', ');
  }
  if (!result || (grammar === 'cpp' && field(owner, 'declarator')?.type !== 'function_declarator')) return null;
  if (result.text === 'void') return '';
  if (/^bool(ean)?$/.test(result.text)) return 'false';
  return /^(int|long|short|float|double|size_t|unsigned)$/.test(result.text) ? '0' : null;
}

/** `a, b int` is two results. */
function goTypes(declaration: SyntaxNode): string[] {
  const count = Math.max(1, declaration.childrenForFieldName('name').filter((name) => name?.isNamed).length);
  return Array.from({ length: count }, () => field(declaration, 'type')?.text ?? '');
}
