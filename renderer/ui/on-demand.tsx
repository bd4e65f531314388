import { useEffect, useState, type ComponentType, type ReactNode } from 'react';

interface OnDemand<Props> {
  (props: Props): ReactNode;
  /** Loads the code early. A failure is reported only when the component is first rendered. */
  preload(): void;
}

/** Replaces React's `lazy`, which delays a component by 300 ms even when its code has already loaded. */
export function onDemand<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  waiting: ReactNode = null,
): OnDemand<Props> {
  type LoadResult = { View?: ComponentType<Props>; error?: unknown };
  let known: LoadResult = {};
  const fetchView = (): Promise<LoadResult> =>
    load().then(
      (module) => (known = { View: module.default }),
      (error: unknown) => ({ error }),
    );
  function Loaded(props: Props): ReactNode {
    const [{ View, error }, setResult] = useState(known);
    useEffect(() => void (View ?? fetchView().then(setResult)), [View]);
    if (error) throw error;
    return View ? <View {...props} /> : waiting;
  }
  return Object.assign(Loaded, { preload: () => void fetchView() });
}
