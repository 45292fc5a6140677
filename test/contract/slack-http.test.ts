import { startFakeSlack } from '../fakes/slack.ts';
import { platformContract } from './contract.ts';

platformContract({ startPlatform: () => startFakeSlack({ mode: 'http' }), queue: 'postgres', era: '2025' });
