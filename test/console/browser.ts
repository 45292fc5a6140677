import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { findOrInstall, pathFolders } from '../../src/store/cluster/install.ts';

const CHROMIUM = {
  title: 'Chromium',
  apt: 'chromium',
  dnf: 'chromium',
  apk: 'chromium',
  brew: 'chromium',
};

const findChromium = () =>
  pathFolders()
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
    .find((file) => existsSync(file));

export const launchBrowser = async () =>
  chromium.launch({
    executablePath: await findOrInstall(CHROMIUM, findChromium, console.error),
    args: ['--disable-gpu', '--disable-quic'],
  });
