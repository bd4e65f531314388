import { Menu } from '@base-ui/react/menu';
import { Ellipsis, Square } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { isActive, needsAttention } from '#shared/ledger/state.ts';
import { api } from '../api/client.ts';
import { openDialog } from '../state/address.ts';
import { startConversation } from '../state/conversations.ts';
import { post, useOutbox } from '../state/outbox.ts';
import { reportFailure } from '../state/shell.ts';
import { Button } from '../ui/Button.tsx';
import { canEditResearch } from './MendResearch.tsx';
import { DiscardDialog } from './DiscardDialog.tsx';
import type { LiveCampaign } from '../state/live-campaign.ts';

export function HeaderActions({ campaign: { summary, state } }: { campaign: LiveCampaign }): ReactNode {
  const { id, repo, status } = summary;
  const [discarding, setDiscarding] = useState(false);
  const stopping = useOutbox().some((request) => request.id === id && request.hint === undefined);
  return (
    <>
      {isActive(status) && (
        <Button icon={Square} busy={stopping} onClick={() => post(state)}>
          Stop
        </Button>
      )}
      <Menu.Root>
        <Menu.Trigger render={<Button look="quiet" icon={Ellipsis} aria-label="More actions" />} />
        <Menu.Portal>
          <Menu.Positioner align="end" sideOffset={4} className="z-50">
            <Menu.Popup className="popup p-1">
              <Menu.Item className="menu-item" onClick={() => reportFailure(startConversation(repo, { campaign: id }))}>
                Discuss in copilot
              </Menu.Item>
              <Menu.Item
                className="menu-item"
                onClick={() => reportFailure(api.desktop.reveal({ id, what: 'workspace' }))}
              >
                Show the workspace
              </Menu.Item>
              <Menu.Item
                className="menu-item"
                onClick={() => reportFailure(api.desktop.reveal({ id, what: 'ledger' }))}
              >
                Show the ledger and logs
              </Menu.Item>
              {canEditResearch(state) && (
                <Menu.Item className="menu-item" onClick={() => openDialog('edit-research')}>
                  Edit the research…
                </Menu.Item>
              )}
              {(needsAttention(status) || status === 'refused') && (
                <Menu.Item className="menu-item" onClick={() => setDiscarding(true)}>
                  Discard…
                </Menu.Item>
              )}
            </Menu.Popup>
          </Menu.Positioner>
        </Menu.Portal>
      </Menu.Root>
      {discarding && <DiscardDialog id={id} onClose={() => setDiscarding(false)} />}
    </>
  );
}
