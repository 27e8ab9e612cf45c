// Opens an address in Chromium, and waits for a text: `node look.js ADDRESS TEXT`.

import { chromium } from "playwright-core";

const [address, text] = process.argv.slice(2);
const quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: quiet });
try {
  const tab = await browser.newPage();
  await tab.goto(address);
  await tab.getByText(text).first().waitFor({ timeout: 120_000 });
} finally {
  await browser.close();
}
