import { installGo } from "../install.ts";
import { describeSdkClient } from "./sdks.ts";

describeSdkClient(await installGo("client"));
