import type { Dialect } from './dialects.ts';
import { replacing, type Edit } from './edits.ts';
import { codeIn, field, type Grammar, type SyntaxNode } from './parse.ts';
import { isCall, onlyLogs } from './unmutated.ts';

/** Best first: the early kinds nearly always change a result, and the late ones often crash or go unnoticed. */
export const kinds = [
  'condition',
  'operator',
  'boolean',
  'function',
  'number',
  'statement',
  'returned',
  'boundary',
  'string',
  'loop',
  'throw',
] as const;

export interface Fault {
  kind: (typeof kinds)[number];
  description: string;
  edit: Edit;
  /** The first and last row on which it may be shown, if not the one where the edit starts. */
  rows?: [number, number];
}

export interface Source {
  grammar: Grammar;
  dialect: Dialect;
  text: string;
}

function quoted(code: string): string {
  const chars = Array.from(code.slice(0, 200).replace(/\s+/g, ' ').replaceAll('`', "'"));
  return `\`${chars.length > 40 ? `${chars.slice(0, 39).join('')}…` : chars.join('')}\``;
}

export const became = (kind: Fault['kind'], node: SyntaxNode, insert: string): Fault => ({
  kind,
  description: `${quoted(node.text)} became ${quoted(insert)}`,
  edit: replacing(node, insert),
});

/** The faults that can be planted in this node itself. */
export const faultsIn = (node: SyntaxNode, source: Source): Fault[] =>
  [negated, operatorChanged, valueChanged, dropped].flatMap((find) => find(node, source) ?? []);

function negated(node: SyntaxNode, { dialect, grammar, text }: Source): Fault | null {
  const isPythonChoice = grammar === 'python' && /^(conditional_expression|if_clause)$/.test(node.type);
  let condition = isPythonChoice ? codeIn(node).at(node.type === 'if_clause' ? 0 : 1) : field(node, 'condition');
  if (condition?.type === 'condition_clause') condition = field(condition, 'value');
  else if (condition?.type === 'parenthesized_expression') condition = codeIn(condition)[0];
  if (!condition || /^(let_|preproc)|statement$|declaration$|^;$/.test(condition.type)) return null;
  if (node.type.startsWith('preproc') || condition.text.includes('__name__')) return null;
  if (!field(node, 'alternative') && onlyLogs(field(node, 'consequence'), text)) return null;
  return {
    kind: /^(while|for|do|until)/.test(node.type) ? 'loop' : 'condition',
    description: `the condition ${quoted(condition.text)} was negated`,
    edit: replacing(condition, dialect.negate(condition.text)),
  };
}

const swaps = new Map(
  Object.entries({
    '===': '!==',
    '!==': '===',
    '==': '!=',
    '!=': '==',
    '<': '>=',
    '<=': '>',
    '>': '<=',
    '>=': '<',
    '&&': '||',
    '||': '&&',
    and: 'or',
    or: 'and',
    in: 'not in',
    'not in': 'in',
    is: 'is not',
    'is not': 'is',
    '+': '-',
    '-': '+',
    '*': '/',
    '/': '*',
    '//': '*',
    '%': '*',
    '**': '*',
    '<<': '>>',
    '>>': '<<',
    '&': '|',
    '|': '&',
    '^': '&',
    '+=': '-=',
    '-=': '+=',
    '*=': '/=',
    '/=': '*=',
    '|=': '&=',
  }),
);
const boundaries = new Map(Object.entries({ '<': '<=', '<=': '<', '>': '>=', '>=': '>' }));
const operations =
  /^(binary(_expression|_operator)?|boolean_operator|comparison_operator|augmented_assignment(_expression)?|compound_assignment_expr|assignment_(statement|expression)|operator_assignment)$/;

function operatorChanged(node: SyntaxNode, { grammar }: Source): Fault[] {
  if (/^(unary_expression|not_operator)$/.test(node.type) && /^(!|not)$/.test(node.firstChild?.type ?? '')) {
    const operand = node.lastNamedChild;
    // In a condition, this is the same fault as the negation.
    const inCondition = /^(parenthesized_expression|condition_clause|if_\w+|while_\w+)$/.test(node.parent?.type ?? '');
    return operand && !inCondition ? [became('operator', node, operand.text)] : [];
  }
  const operator = operations.test(node.type) ? (field(node, 'operator') ?? field(node, 'operators')) : null;
  const swap = swaps.get(operator?.type ?? '');
  if (!operator || !swap || (operator.type === 'in' && grammar !== 'python')) return [];
  if (node.firstNamedChild?.text === '__name__') return [];
  // Text cannot be subtracted, and Python's `%` formats it.
  if (/^(\+=?|%|\*|\/|<<)$/.test(operator.type) && /["'`]|\b(str|[sS]tring|to_string)\(/.test(node.text)) return [];
  // `go test` refuses to run `x == 1 && x == 2`.
  if (grammar === 'go' && /^(&&|\|\|)$/.test(swap) && /[=!]=[^]*[=!]=/.test(node.text)) return [];
  const boundary = boundaries.get(operator.type);
  const inLoop = /^(while|for)/.test(node.parent?.type ?? '');
  return [
    became(inLoop ? 'loop' : 'operator', operator, swap),
    ...(boundary ? [became('boundary', operator, boundary)] : []),
  ];
}

const opposites = new Map(Object.entries({ true: 'false', false: 'true', True: 'False', False: 'True' }));
const numbers =
  /^(number|integer|float|(int|integer|float|number|real|decimal_integer|decimal_floating_point)_literal)$/;
const strings = /^(string|template_string|encapsed_string|(interpreted_|raw_)?string_literal)$/;

function valueChanged(node: SyntaxNode, { grammar }: Source): Fault | null {
  const isBoolean = /^(true|false|boolean(_literal)?)$/.test(node.type);
  if (!isBoolean && !numbers.test(node.type) && !strings.test(node.type)) return null;
  const { parent, text } = node;
  // Names, sizes and the labels of cases are checked by the compiler.
  if (['key', 'name', 'length', 'field'].some((name) => field(parent, name)?.id === node.id)) return null;
  if (/^(match_pattern|linkage_specification|enum_variant)$/.test(parent?.type ?? '') || text.includes('__main__'))
    return null;
  if (isBoolean) {
    const opposite = opposites.get(text);
    return opposite ? became('boolean', node, opposite) : null;
  }
  if (numbers.test(node.type)) {
    if (parent?.type === 'case_statement' || parent?.parent?.type === 'expression_case') return null;
    // In a macro, `pair.0` is only a row of tokens.
    if (parent?.type === 'token_tree' && node.previousSibling?.type === '.') return null;
    const [, digits, rest] = /^(0x[\da-f]{1,12}$|0|[1-9][\d_]{0,14})(\.\d*\w*|_?[a-z]\w*)?$/i.exec(text) ?? [];
    if (!digits || (digits === '0' && /^[xob]/i.test(rest ?? ''))) return null;
    const value = Number(digits.replaceAll('_', ''));
    // One more than the largest byte or word would not fit its type.
    const next = value >= 127 && Number.isInteger(Math.log2(value + 1)) ? value - 1 : value + 1;
    return became('number', node, `${next}${rest ?? ''}`);
  }
  const [, opening, quote = '', content = ''] = /^([fr]?("""|'''|["'`]))([^]*)\2$/.exec(text) ?? [];
  if (!opening || (grammar !== 'python' && parent?.type === 'call_expression')) return null;
  // A format must keep its placeholders.
  return became('string', node, `${opening}mutant${/[{%$]/.test(content) ? content : ''}${quote}`);
}

const effects =
  /^(await(_expression)?|try_expression|(augmented_)?assignment(_expression)?|compound_assignment_expr|update_expression|postfix_unary_expression|yield(_expression)?)$/;
const exits =
  /^(super\b|this\(|panic\b|(unreachable|todo|unimplemented|bail)!|(std::)?process::exit|(module\.)?exports\b)/;

function isDroppable(node: SyntaxNode, { grammar, dialect }: Source): boolean {
  if (/^(throw|raise|break|continue)_statement$/.test(node.type)) return dialect.nothing !== undefined;
  if (grammar === 'ruby')
    return (
      isCall(node) &&
      /^(body_statement|then|else)$/.test(node.parent?.type ?? '') &&
      node.parent?.parent?.type !== 'class'
    );
  if (/^(assignment|inc|dec|defer)_statement$/.test(node.type)) return node.parent?.type === 'statement_list';
  const inner = node.type === 'expression_statement' ? node.firstNamedChild : null;
  if (!inner || !(isCall(inner) || effects.test(inner.type)) || exits.test(node.text)) return false;
  if (/^(for|if_statement$)/.test(node.parent?.type ?? '') && grammar === 'go') return false;
  if (field(node.parent, 'initializer')?.id === node.id) return false;
  // In Python, assigning to a bare name is how it is declared.
  return inner.type !== 'assignment' || /^(attribute|subscript)$/.test(field(inner, 'left')?.type ?? '');
}

function dropped(node: SyntaxNode, source: Source): Fault | null {
  if (!isDroppable(node, source)) return null;
  const edit = replacing(node, source.dialect.drop(node.text));
  return { kind: 'statement', description: `${quoted(node.text)} was dropped`, edit };
}
