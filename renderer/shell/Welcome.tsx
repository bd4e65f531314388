import { FolderOpen, Play, ScanSearch, Shield, TimerOff } from 'lucide-react';
import type { ReactNode } from 'react';
import icon from '../../assets/icons/icon.svg';
import { Button } from '../ui/Button.tsx';
import { runCommand } from '../state/commands.ts';

const promises = [
  [Shield, 'It cannot hurt you', 'The agent works in a sandboxed clone. Your checkout changes only when you merge.'],
  [ScanSearch, 'It cannot fool you', 'Every verdict comes from a command that Belay ran, not from the agent’s word.'],
  [TimerOff, 'It cannot waste your night', 'A stuck run stops early, with a report that you can act on.'],
] as const;

export function Welcome(): ReactNode {
  return (
    <div className="m-auto flex max-w-2xl flex-col items-center p-8 text-center">
      <img src={icon} alt="" className="size-14" />
      <h1 className="mt-4 text-xl font-semibold tracking-tight">Hand over a plan. Trust what you find.</h1>
      <p className="mt-1 text-soft">Open a git repository, or drop its folder on this window.</p>
      <div className="mt-5 flex gap-2">
        <Button look="primary" icon={FolderOpen} onClick={() => runCommand('open')}>
          Open a repository
        </Button>
        <Button icon={Play} onClick={() => runCommand('demo')}>
          Try the demo
        </Button>
      </div>
      <p className="mt-2 text-xs text-soft">The demo needs no account and no network.</p>
      <ul className="mt-10 grid grid-cols-3 gap-3 text-left">
        {promises.map(([Icon, title, text]) => (
          <li key={title} className="card p-3.5">
            <Icon aria-hidden size={16} className="mb-2 text-accent" />
            <h2 className="font-medium">{title}</h2>
            <p className="text-soft">{text}</p>
          </li>
        ))}
      </ul>
    </div>
  );
}
