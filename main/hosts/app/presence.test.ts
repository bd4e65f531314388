import { EventEmitter } from 'node:events';
import { expect, test, vi } from 'vitest';
import { showToast } from '#main/services/runner/toast.ts';
import { Presence } from './presence.ts';

const system = vi.hoisted(() => ({ answer: 'show' }));
vi.mock('./window.ts', () => ({ iconPath: '' }));
vi.mock('#main/services/runner/toast.ts', async (original) => ({
  ...(await original()),
  showToast: vi.fn<typeof showToast>(),
}));
vi.mock('#shared/wording/campaign.ts', () => ({ toastFor: () => ({ title: 'Ready', body: 'Two tasks' }) }));
vi.mock('electron', () => ({
  nativeImage: { createFromPath: () => ({ resize() {} }) },
  Tray: EventEmitter,
  Notification: class extends EventEmitter {
    show() {
      this.emit(system.answer);
    }
  },
}));

test('a notification that the system refuses goes out as a runner’s would, and no other does', () => {
  const presence = new Presence({}, () => {});
  presence.toast({ id: 'shown' });
  system.answer = 'failed';
  presence.toast({ id: 'refused' });
  expect(vi.mocked(showToast).mock.calls).toEqual([[{ id: 'refused' }]]);
});
