/** `/analytics`, and the live events behind it. */

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Daemon } from "./daemon.ts";

export function registerAnalytics(_pi: ExtensionAPI, _daemon: () => Daemon): void {}
