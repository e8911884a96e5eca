import { installPython } from "../install.ts";
import { describeSdkClient } from "./sdks.ts";

describeSdkClient(await installPython("sdk", "sdk_client.py"));
