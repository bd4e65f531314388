import { useEffect, useState, type ComponentType, type ReactNode } from 'react';

interface OnDemand<Props> {
  (props: Props): ReactNode;
  /** Loads it ahead of its first use. A failure shows then. */
  preload(): void;
}

/** Like React's `lazy`, which holds a component back for 300 ms even when its code is already there. */
export function onDemand<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  waiting: ReactNode = null,
): OnDemand<Props> {
  type Outcome = { View?: ComponentType<Props>; error?: unknown };
  let known: Outcome = {};
  const fetchView = (): Promise<Outcome> =>
    load().then(
      (module) => (known = { View: module.default }),
      (error: unknown) => ({ error }),
    );
  function Loaded(props: Props): ReactNode {
    const [{ View, error }, setOutcome] = useState(known);
    useEffect(() => void (View ?? fetchView().then(setOutcome)), [View]);
    if (error) throw error;
    return View ? <View {...props} /> : waiting;
  }
  return Object.assign(Loaded, { preload: () => void fetchView() });
}
