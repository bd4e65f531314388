import { createRoot } from 'react-dom/client';
import { SWRConfig } from 'swr';
import { App } from './shell/App.tsx';
import { startShell } from './shell/start.ts';
import './styles.css';

// Data is read again when the window regains focus, and never on a timer.
const reading = {
  shouldRetryOnError: false,
  dedupingInterval: 0,
  focusThrottleInterval: 1000,
  revalidateOnReconnect: false,
};

void startShell();
createRoot(document.getElementById('root') ?? document.body).render(
  <SWRConfig value={reading}>
    <App />
  </SWRConfig>,
);
