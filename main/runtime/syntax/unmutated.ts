import type { Dialect } from './dialects.ts';
import { isDocstring } from './inline-tests.ts';
import { codeIn, field, isComment, type SyntaxNode } from './parse.ts';

export const isCall = (node: SyntaxNode): boolean =>
  /^(call|(\w+_)?call_expression|method_invocation|invocation_expression|macro_invocation)$/.test(node.type);

const logger =
  /^(\$?(this|self|\w)(\.|->))?[$@_]*(console|log|logger|logging|slog|klog|glog|logrus|zap|tracing|warnings|Rails\.logger|System\.(out|err)|\w+[._]logger)(\(\))?(\.|::|->)/i;
const logFunction =
  /^(print|puts|warn|debug|log|error_log|printf|fmt\.Print\w*|(e?print(ln)?|dbg|trace|debug|info|warn|error|debug_assert\w*)!)\s*[("']/;
const loading = /^(require|import|require_relative|__import__|include\w*!|env!|cfg!)\s*[("']/;

/** A statement or call that only logs. */
export function isLogging(node: SyntaxNode, text: string): boolean {
  if (node.type !== 'expression_statement' && !isCall(node)) return false;
  const call = isCall(node) ? node : node.firstNamedChild;
  if (!call || !isCall(call)) return false;
  const start = text.slice(call.startIndex, Math.min(call.endIndex, call.startIndex + 80));
  // A list that is named `log` is data.
  return (logger.test(start) && !/^[\w.]+\.(push|append|add|insert)\(/.test(start)) || logFunction.test(start);
}

export const statementsIn = (body: SyntaxNode | null): SyntaxNode[] =>
  codeIn(body).flatMap((node) => (node.type === 'statement_list' ? codeIn(node) : [node]));

export function onlyLogs(body: SyntaxNode | null, text: string): boolean {
  if (body && isLogging(body, text)) return true;
  const statements = statementsIn(body).filter((node) => !isDocstring(node));
  return statements.length > 0 && statements.every((node) => isLogging(node, text));
}

/** Whether a fault anywhere in this node would say nothing about the tests. */
export function isUnmutated(node: SyntaxNode, dialect: Dialect, text: string): boolean {
  if (isComment(node) || node.isError || dialect.untouched.test(node.type) || isDocstring(node)) return true;
  if (isLogging(node, text)) return true;
  const start = text.slice(node.startIndex, Math.min(node.endIndex, node.startIndex + 80));
  if (isCall(node)) return loading.test(start);
  switch (node.type) {
    case 'export_statement':
      return field(node, 'source') !== null;
    case 'expression_statement':
      return /^(__all__\b|(require|import)\([^()]*\);?$)/.test(start);
    case 'decorated_definition':
      return codeIn(node).some((it) => it.type === 'decorator' && /\b(overload|abstractmethod)$/.test(it.text));
    case 'class_definition':
      return /\bProtocol\b/.test(field(node, 'superclasses')?.text ?? '');
    case 'if_statement':
      return /^if (typing\.)?TYPE_CHECKING\b/.test(start);
    default:
      return false;
  }
}
