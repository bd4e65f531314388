import type { Grammar } from './parse.ts';

/** What a grammar calls the things that can be mutated, and how the language spells the replacements. */
export interface Dialect {
  functions: readonly string[];
  /** Nothing inside these is mutated. */
  untouched: RegExp;
  negate: (condition: string) => string;
  drop: (statement: string) => string;
  /** A statement that fails, and is valid in any function. */
  fail: string;
  /** The value that any function may return. Typed languages have none. */
  nothing?: string;
}

const bang = (condition: string): string => `!(${condition})`;
// The statement stays in the text, so that its variables and imports are still used.
const neverRun = (statement: string): string => `if false { ${statement} }`;
const braces = { negate: bang, drop: (): string => '{}' };

const script: Dialect = {
  ...braces,
  functions: [
    'function_declaration',
    'function_expression',
    'generator_function',
    'generator_function_declaration',
    'arrow_function',
    'method_definition',
  ],
  untouched:
    /^(import_statement|export_clause|decorator|ambient_declaration|interface_declaration|type_\w+|\w+_type|\w+_signature|\w+_annotation)$/,
  fail: "throw new RangeError('mutant');",
  nothing: 'undefined',
};

export const dialects: Record<Grammar, Dialect> = {
  javascript: script,
  typescript: script,
  tsx: script,
  python: {
    functions: ['function_definition'],
    untouched: /^(\w*import\w*_statement|decorator|type|type_alias_statement|assert_statement|case_pattern)$/,
    negate: (condition) => `not (${condition})`,
    drop: () => 'pass',
    fail: "raise ArithmeticError('mutant')",
    nothing: 'None',
  },
  go: {
    functions: ['function_declaration', 'method_declaration', 'func_literal'],
    untouched: /^(import_declaration|type_declaration|parameter_list|\w+_type)$/,
    negate: bang,
    drop: neverRun,
    fail: 'panic("mutant");',
  },
  rust: {
    functions: ['function_item'],
    untouched:
      /^(use_declaration|\w*attribute_item|macro_definition|extern_modifier|type_\w+|\w+_type|\w+_pattern(?<!match_pattern))$/,
    negate: bang,
    drop: (statement) => `${neverRun(statement)};`,
    fail: 'if true { panic!("mutant"); }',
  },
  java: {
    ...braces,
    functions: ['method_declaration'],
    untouched: /^(import_declaration|\w*annotation|assert_statement|switch_label)$/,
    fail: 'if (true) throw new IllegalStateException("mutant");',
  },
  cpp: {
    ...braces,
    functions: ['function_definition'],
    untouched:
      /^(preproc_(include|def|function_def|call)|attribute_\w+|template_argument_list|static_assert_declaration|array_declarator)$/,
    fail: '*(volatile int *)0 = 0;',
  },
  'c-sharp': {
    ...braces,
    functions: ['method_declaration', 'local_function_statement'],
    untouched: /^(using_directive|attribute_list|\w+_pattern)$/,
    fail: 'throw new System.InvalidOperationException("mutant");',
  },
  ruby: {
    functions: ['method', 'singleton_method'],
    untouched: /^(alias|undef)$/,
    negate: bang,
    drop: () => 'nil',
    fail: "raise 'mutant';",
    nothing: 'nil',
  },
  php: {
    ...braces,
    functions: ['function_definition', 'method_declaration'],
    untouched: /^(namespace_use_declaration|attribute_list|declare_statement|(require|include)\w*_expression)$/,
    fail: "throw new \\RangeException('mutant');",
    nothing: 'null',
  },
};
