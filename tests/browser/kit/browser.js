import { chromium, firefox } from "playwright-core";

const { CHROMIUM, FIREFOX } = process.env;

/**
 * The Firefox that `$FIREFOX` names, or else Chromium. Neither can resolve a host name.
 *
 * A stock Firefox is driven through WebDriver BiDi. From version 1.65 on, Playwright sends a command
 * that Firefox ESR 153 does not know, so try a newer Playwright with Firefox before you pin it.
 */
export const launch = () =>
  FIREFOX
    ? firefox.launch({
        channel: "moz-firefox",
        executablePath: FIREFOX,
        firefoxUserPrefs: { "network.dns.disabled": true },
      })
    : chromium.launch({
        executablePath: CHROMIUM,
        args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
      });

/** The options of a test that is skipped in Firefox, whose driver cannot do `what`. */
export const unlessFirefox = (what) => ({ skip: !!FIREFOX && `Firefox's driver cannot ${what}` });

export const NEEDS_TOUCH = unlessFirefox("emulate a touch screen");
