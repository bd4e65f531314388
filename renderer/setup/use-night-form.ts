import { create } from 'zustand';
import { api } from '../api/client.ts';
import { useDraft } from '../state/drafts.ts';
import { useNightSetup } from '../state/setup.ts';

/** A webhook's URL is its password, so unlike a draft it is never written to the browser's storage. */
const useTypedWebhook = create<{ webhook: string }>(() => ({ webhook: '' }));

export interface NightFormState {
  parallel: string;
  webhook: string;
  changed: boolean;
  setParallel: (text: string) => void;
  setWebhook: (text: string) => void;
  revert: () => void;
  save: () => Promise<void>;
}

export function useNightForm(): NightFormState {
  const { data: night, mutate } = useNightSetup();
  const parallel = useDraft('campaigns at once', String(night?.parallel ?? ''));
  const { webhook } = useTypedWebhook();
  const setWebhook = (text: string): void => useTypedWebhook.setState({ webhook: text });
  const changed = parallel.changed || webhook.trim() !== '';
  const revert = (): void => {
    parallel.discard();
    setWebhook('');
  };
  const save = async (): Promise<void> => {
    if (!changed) return;
    const saved = await api.night.save({
      ...(parallel.changed && { parallel: parallel.value.trim() ? Number(parallel.value) : null }),
      ...(webhook.trim() && { webhook: webhook.trim(), webhook_format: null }),
    });
    await mutate(saved, { revalidate: false });
    revert();
  };
  return { parallel: parallel.value, webhook, changed, setParallel: parallel.set, setWebhook, revert, save };
}
