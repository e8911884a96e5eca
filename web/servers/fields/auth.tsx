import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Auth, Credentials } from "../../../workers/contract/auth.ts";
import type { ServerChanges } from "../../../workers/contract/servers.ts";
import { useInstance } from "../../api/session.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { useDraftField } from "../../ui/forms/draft.ts";
import { Field, formFieldReader, Input, Select } from "../../ui/forms/field.tsx";
import { SegmentedControl } from "../../ui/forms/segmented-control.tsx";
import { CopyLine } from "../../ui/text/copy.tsx";
import { t as servers } from "../messages.ts";
import { t } from "./messages.ts";

const MAX_HEADERS = 10;

const AUTH_OPTIONS = (["none", "header", "oauth"] as const).map((value) => ({ value, label: servers.auth[value] }));

interface AuthFieldsProps {
  initial: Auth;
  /** The server's slug, which is part of the OAuth redirect URI. */
  slug: string;
  hasClientSecret?: boolean;
  /** Adds a button that passes on the header values typed so far. */
  onTryKey?: (credentials: Credentials) => void;
}

/** The form fields for a server's authentication. `readAuth` reads their values, which are named as in the API. */
export function AuthFields(props: AuthFieldsProps): ReactNode {
  const [type, setType] = useDraftField("auth.type", props.initial.type);
  return (
    <div className="grid gap-3">
      <input type="hidden" name="auth.type" value={type} />
      <SegmentedControl label={t.authentication} options={AUTH_OPTIONS} value={type} onChange={setType} />
      {type === "header" && <HeaderFields {...props} />}
      {type === "oauth" && <OAuthFields {...props} />}
    </div>
  );
}

function HeaderFields({ initial, onTryKey }: AuthFieldsProps): ReactNode {
  const stored = initial.type === "header" ? initial.headers : [{ name: "Authorization", description: "" }];
  // A stored header's row has its index for an id, and a new row has a random one.
  const [rowList, setRowList] = useDraftField("auth.headers", [...stored.keys()].join());
  const rows = rowList.split(",");
  const setRows = (ids: string[]): void => setRowList(ids.join());
  return (
    <>
      <p className="text-muted">{t.headerHint}</p>
      <input type="hidden" name="auth.headers" value={rowList} />
      {rows.map((row, index) => (
        <div key={row} className="flex items-end gap-2">
          <div className="grid flex-1 gap-3 sm:grid-cols-3">
            <Field label={t.headerName}>
              <Input
                name={`auth.headers.${row}.name`}
                defaultValue={stored[Number(row)]?.name}
                required
                className="font-mono"
              />
            </Field>
            <Field label={t.headerValue}>
              <Input name={`credentials.${row}`} type="password" autoComplete="off" />
            </Field>
            <Field label={t.headerDescription}>
              <Input
                name={`auth.headers.${row}.description`}
                defaultValue={stored[Number(row)]?.description}
                maxLength={500}
              />
            </Field>
          </div>
          {rows.length > 1 && (
            <IconButton icon={X} label={t.removeHeader} onClick={() => setRows(rows.toSpliced(index, 1))} />
          )}
        </div>
      ))}
      <div className="flex flex-wrap gap-2">
        {onTryKey && (
          <Button
            size="small"
            onClick={({ currentTarget: { form } }) =>
              onTryKey((form && readAuth(formFieldReader(form)).credentials) ?? {})
            }
          >
            {t.tryKey}
          </Button>
        )}
        <Button
          size="small"
          icon={Plus}
          disabled={rows.length >= MAX_HEADERS}
          onClick={() => setRows([...rows, crypto.randomUUID()])}
        >
          {t.addHeader}
        </Button>
      </div>
    </>
  );
}

function OAuthFields({ initial, slug, hasClientSecret }: AuthFieldsProps): ReactNode {
  const { url } = useInstance();
  const oauth = initial.type === "oauth" ? initial : undefined;
  return (
    <>
      <p className="text-muted">{t.oauthHint}</p>
      <div className="grid gap-1">
        <p className="font-medium">{t.redirectUri}</p>
        <CopyLine text={`${url}/oauth/callback/${slug}`} />
      </div>
      <div className="grid gap-3 sm:grid-cols-2">
        <Field label={t.clientId}>
          <Input name="auth.clientId" defaultValue={oauth?.clientId} autoComplete="off" />
        </Field>
        <Field label={t.clientSecret} hint={hasClientSecret && t.secretKept}>
          <Input name="auth.clientSecret" type="password" autoComplete="new-password" />
        </Field>
        <Field label={t.authorizationEndpoint}>
          <Input name="auth.authorizationEndpoint" type="url" defaultValue={oauth?.authorizationEndpoint} />
        </Field>
        <Field label={t.tokenEndpoint}>
          <Input name="auth.tokenEndpoint" type="url" defaultValue={oauth?.tokenEndpoint} />
        </Field>
        <Field label={t.scopes} hint={t.scopesHint}>
          <Input name="auth.scopes" defaultValue={oauth?.scopes?.join(" ")} />
        </Field>
        <Field label={t.grantType}>
          <Select>
            <option>authorization_code</option>
          </Select>
        </Field>
      </div>
    </>
  );
}

export function readAuth(field: (name: string) => string): Pick<ServerChanges, "auth" | "credentials"> {
  const optionalField = (name: string): string | undefined => field(name).trim() || undefined;
  switch (field("auth.type")) {
    case "header": {
      const nameOf = (row: string): string => field(`auth.headers.${row}.name`).trim();
      const rows = field("auth.headers").split(",").filter(nameOf);
      const headers = rows.map((row) => ({ name: nameOf(row), description: field(`auth.headers.${row}.description`) }));
      const values = rows.map((row) => [nameOf(row), optionalField(`credentials.${row}`)]).filter(([, value]) => value);
      return {
        auth: { type: "header", headers },
        credentials: values.length > 0 ? Object.fromEntries(values) : undefined,
      };
    }
    case "oauth":
      return {
        auth: {
          type: "oauth",
          clientId: optionalField("auth.clientId"),
          clientSecret: optionalField("auth.clientSecret"),
          authorizationEndpoint: optionalField("auth.authorizationEndpoint"),
          tokenEndpoint: optionalField("auth.tokenEndpoint"),
          scopes: optionalField("auth.scopes")?.split(/\s+/),
        },
      };
    case "none":
      return { auth: { type: "none" } };
    default:
      return {};
  }
}
