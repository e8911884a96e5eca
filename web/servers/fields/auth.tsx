import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Auth, KeyField } from "../../../workers/contract/credentials/auth.ts";
import { keyFieldsOf } from "../../../workers/contract/credentials/keys.ts";
import { movableKeys, parametersOf } from "../../../workers/contract/credentials/url-keys.ts";
import { MAX_KEY_FIELDS } from "../../../workers/contract/limits.ts";
import type { ServerChanges } from "../../../workers/contract/market/servers.ts";
import { useInstance } from "../../api/session.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { useDraftField } from "../../ui/forms/draft.ts";
import { Checkbox, Field, formFieldReader, Input, Select, Textarea } from "../../ui/forms/field.tsx";
import { SegmentedControl } from "../../ui/forms/segmented-control.tsx";
import { Notice } from "../../ui/status/notice.tsx";
import { CopyLine } from "../../ui/text/copy.tsx";
import { localizeKeyDescription } from "../built-in-text.ts";
import { t as servers } from "../messages.ts";
import { ClientFields, readClient } from "./client.tsx";
import { t } from "./messages.ts";

const AUTH_OPTIONS = (["none", "header", "query", "oauth"] as const).map((value) => ({
  value,
  label: servers.auth[value],
}));

export type AuthValues = Pick<ServerChanges, "auth" | "credentials">;

type KeyList = "headers" | "parameters";

interface AuthFieldsProps {
  initial: Auth;
  /** The server's URL as it is typed, whose query may hold the owner's key. */
  url: string;
  /** The server's slug, which is part of the OAuth redirect URI. */
  slug: string;
  hasClientSecret?: boolean;
  /** Offers a sign-in beside the key, for a server that has not said which it wants. */
  mayUseOAuth?: boolean;
  /** Adds a button that passes on the key typed so far. */
  onTryKey?: (values: AuthValues) => void;
}

/** The form fields for a server's authentication. `readAuth` reads their values, which are named as in the API. */
export function AuthFields(props: AuthFieldsProps): ReactNode {
  const { initial, url, mayUseOAuth, onTryKey } = props;
  const [type, setType] = useDraftField("auth.type", initial.type);
  const { headers, parameters } = keyFieldsOf(initial);
  const named = (names: string[]): KeyField[] => names.map((name) => ({ name, description: "" }));
  const suggested = named([movableKeys(url)[0]?.name ?? "api_key"]);
  const chooseSignIn = (
    <Button size="small" onClick={() => setType("oauth")}>
      {t.useSignIn}
    </Button>
  );
  return (
    <div className="grid gap-3">
      <input type="hidden" name="auth.type" value={type} />
      <SegmentedControl label={t.authentication} options={AUTH_OPTIONS} value={type} onChange={setType} />
      {mayUseOAuth && type !== "oauth" && <Notice action={chooseSignIn}>{t.keyOrSignIn}</Notice>}
      {type === "header" && (
        <KeyRows list="headers" stored={headers.length > 0 ? headers : named(["Authorization"])} fewest={1} />
      )}
      {type === "oauth" && <OAuthFields {...props} />}
      {type !== "none" && (
        <KeyRows
          list="parameters"
          stored={type === "query" && parameters.length === 0 ? suggested : parameters}
          fewest={type === "query" ? 1 : 0}
          inUrl={parametersOf(url).map(({ name }) => name)}
        />
      )}
      {onTryKey && (type === "header" || type === "query") && (
        <div>
          <Button
            size="small"
            onClick={({ currentTarget: { form } }) => form && onTryKey(readAuth(formFieldReader(form)))}
          >
            {t.tryKey}
          </Button>
        </div>
      )}
    </div>
  );
}

interface KeyRowsProps {
  list: KeyList;
  stored: KeyField[];
  /** How many rows cannot be removed. */
  fewest: number;
  /** The names of the parameters that the URL has values for. */
  inUrl?: string[];
}

/** The headers or the query parameters that a server takes a key in, one to a row. */
function KeyRows({ list, stored, fewest, inUrl }: KeyRowsProps): ReactNode {
  // A stored field's row has its index for an id, and a new row has a random one.
  const [rowList, setRowList] = useDraftField(`auth.${list}`, [...stored.keys()].join());
  const listed = rowList.split(",").filter(Boolean);
  const rows = listed.length < fewest ? ["0"] : listed;
  const setRows = (ids: string[]): void => setRowList(ids.join());
  return (
    <>
      {rows.length > 0 && <p className="text-muted">{t[list].hint}</p>}
      <input type="hidden" name={`auth.${list}`} value={rows.join()} />
      {rows.map((row, index) => (
        <div key={row} className="flex items-start gap-2">
          <KeyRow list={list} row={row} index={index} stored={stored[Number(row)]} inUrl={inUrl} />
          {rows.length > fewest && (
            <IconButton
              icon={X}
              label={t[list].remove}
              className="mt-6"
              onClick={() => setRows(rows.toSpliced(index, 1))}
            />
          )}
        </div>
      ))}
      <div>
        <Button
          size="small"
          icon={Plus}
          disabled={rows.length >= MAX_KEY_FIELDS}
          onClick={() => setRows([...rows, crypto.randomUUID()])}
        >
          {t[list].add}
        </Button>
      </div>
    </>
  );
}

function KeyRow({
  list,
  row,
  index,
  stored,
  inUrl,
}: Pick<KeyRowsProps, "list" | "inUrl"> & { row: string; index: number; stored?: KeyField }): ReactNode {
  const prefix = `auth.${list}.${row}`;
  const [name] = useDraftField(`${prefix}.name`, stored?.name ?? "");
  const [optional, setOptional] = useDraftField(`${prefix}.optional`, stored?.optional ? "on" : "");
  return (
    <div className="grid flex-1 gap-x-3 gap-y-2 sm:grid-cols-3">
      <Field label={t[list].name} path={`auth.${list}.${index}.name`}>
        <Input name={`${prefix}.name`} defaultValue={stored?.name} required className="font-mono" />
      </Field>
      <Field label={t.ownValue} path={`credentials.${name.trim()}`}>
        <Input
          name={valueNameOf(list, row)}
          type="password"
          autoComplete="off"
          placeholder={inUrl?.includes(name) ? t.takenFromUrl : undefined}
        />
      </Field>
      <Field label={t.keyDescription} path={`auth.${list}.${index}.description`}>
        <Input
          name={`${prefix}.description`}
          defaultValue={localizeKeyDescription(stored?.description)}
          maxLength={500}
        />
      </Field>
      <div className="sm:col-span-3">
        <Checkbox
          name={`${prefix}.optional`}
          label={t.optional}
          checked={optional !== ""}
          onChange={({ target }) => setOptional(target.checked ? "on" : "")}
        />
      </div>
    </div>
  );
}

function valueNameOf(list: KeyList, row: string): string {
  return list === "headers" ? `credentials.${row}` : `credentials.${list}.${row}`;
}

type OAuth = Extract<Auth, { type: "oauth" }>;

function OAuthFields(props: AuthFieldsProps): ReactNode {
  const oauth = props.initial.type === "oauth" ? props.initial : undefined;
  const initialGrant = oauth?.grantType ?? "authorization_code";
  const [grantType] = useDraftField("auth.grantType", initialGrant);
  return (
    <>
      <Field label={t.grantType}>
        <Select name="auth.grantType" defaultValue={initialGrant}>
          {Object.entries(t.grantTypes).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      {grantType === "client_credentials" ? (
        <>
          <p className="text-muted">{t.ownClientHint}</p>
          <ClientFields />
          <div className="grid gap-3 sm:grid-cols-2">
            <TokenFields oauth={oauth} />
          </div>
        </>
      ) : (
        <SignInFields {...props} oauth={oauth} />
      )}
    </>
  );
}

function TokenFields({ oauth }: { oauth: OAuth | undefined }): ReactNode {
  return (
    <>
      <Field label={t.tokenEndpoint}>
        <Input name="auth.tokenEndpoint" type="url" defaultValue={oauth?.tokenEndpoint} />
      </Field>
      <Field label={t.scopes} hint={t.scopesHint}>
        <Input name="auth.scopes" defaultValue={oauth?.scopes?.join(" ")} />
      </Field>
    </>
  );
}

function SignInFields({ oauth, slug, hasClientSecret }: AuthFieldsProps & { oauth: OAuth | undefined }): ReactNode {
  const { url } = useInstance();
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
        <TokenFields oauth={oauth} />
      </div>
      <Field label={t.authorizationParams} hint={t.authorizationParamsHint}>
        <Textarea
          name="auth.authorizationParams"
          defaultValue={Object.entries(oauth?.authorizationParams ?? {})
            .map((pair) => pair.join("="))
            .join("\n")}
          placeholder="access_type=offline"
          autoCapitalize="none"
          spellCheck={false}
          className="font-mono"
        />
      </Field>
    </>
  );
}

/** Reads lines of `name=value`. A value may itself hold an equals sign. */
function readPairs(text: string): Record<string, string> {
  const pairs = text.split("\n").flatMap((line) => (line.trim() ? [line.split("=")] : []));
  return Object.fromEntries(pairs.map(([name = "", ...value]) => [name.trim(), value.join("=").trim()]));
}

export function readAuth(field: (name: string) => string): AuthValues {
  const optionalField = (name: string): string | undefined => field(name).trim() || undefined;
  const takesClient = field("auth.grantType") === "client_credentials";
  const values = new Map(Object.entries(takesClient ? readClient(field) : {}));
  function readRows(list: KeyList): KeyField[] {
    return field(`auth.${list}`)
      .split(",")
      .flatMap((row) => {
        const prefix = `auth.${list}.${row}`;
        const [name, value] = [optionalField(`${prefix}.name`), optionalField(valueNameOf(list, row))];
        if (!name) return [];
        if (value) values.set(name, value);
        return { name, description: field(`${prefix}.description`), optional: field(`${prefix}.optional`) !== "" };
      });
  }
  const [headers, parameters] = [readRows("headers"), readRows("parameters")];
  const credentials = values.size > 0 ? Object.fromEntries(values) : undefined;
  switch (field("auth.type")) {
    case "header":
      return { auth: { type: "header", headers, parameters }, credentials };
    case "query":
      return { auth: { type: "query", parameters }, credentials };
    case "oauth":
      return {
        auth: {
          type: "oauth",
          grantType: takesClient ? "client_credentials" : undefined,
          clientId: optionalField("auth.clientId"),
          clientSecret: optionalField("auth.clientSecret"),
          authorizationEndpoint: optionalField("auth.authorizationEndpoint"),
          tokenEndpoint: optionalField("auth.tokenEndpoint"),
          scopes: optionalField("auth.scopes")?.split(/\s+/),
          authorizationParams: readPairs(field("auth.authorizationParams")),
          parameters,
        },
        credentials,
      };
    case "none":
      return { auth: { type: "none" } };
    default:
      return {};
  }
}
