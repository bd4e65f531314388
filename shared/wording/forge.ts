import type { Feedback } from '../api/forge.ts';
import type { Destination, PullRequestLink } from '../forge/rows.ts';

export function pullRequestWords({ number, state }: PullRequestLink): string {
  const ending = { open: 'is open', merged: 'was merged', closed: 'was closed without being merged' }[state];
  return `Pull request #${number} ${ending}.`;
}

export function destinationWords({ forge, remote, head, branch, repo, base }: Destination): Record<string, string> {
  return {
    'Pushes to': `${branch} in ${forge}/${head} (${remote})`,
    'Pull request for': `${base} in ${forge}/${repo}`,
  };
}

export function feedbackHeading({ kind, from, path, line }: Feedback): string {
  const place = path === undefined ? '' : ` on ${path}${line ? `:${line}` : ''}`;
  return kind === 'check'
    ? `The check ${from} failed${place}`
    : `${from} ${kind === 'review' ? 'reviewed' : 'commented'}${place}`;
}
