import { Fragment, lazy } from 'react';
import { createRoot } from 'react-dom/client';
import { SWRConfig } from 'swr';
import { inBrowser } from './api/client.ts';
import { App } from './shell/App.tsx';
import { startShell } from './shell/start.ts';
import './styles.css';

// Data is read again when the window regains focus, and never on a timer.
const swrOptions = {
  shouldRetryOnError: false,
  dedupingInterval: 0,
  focusThrottleInterval: 1000,
  revalidateOnReconnect: false,
};

const HostLayer = inBrowser ? lazy(() => import('./browser/BrowserLayer.tsx')) : Fragment;

void startShell();
createRoot(document.getElementById('root') ?? document.body).render(
  <SWRConfig value={swrOptions}>
    <HostLayer>
      <App />
    </HostLayer>
  </SWRConfig>,
);
