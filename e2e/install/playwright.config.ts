import { defineConfig } from '@playwright/test';
import specs from '../../playwright.config.ts';

export default defineConfig({ ...specs, testDir: '.', outputDir: '../../test-results', reporter: 'list' });
