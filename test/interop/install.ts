// Installs other people's programs, at the versions that the files in programs/ pin. All that is downloaded or built
// goes into one folder, so deleting that folder gives a run from nothing.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, globSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type EnvVars, ROOT, startCommand } from "../support/command.ts";

const CACHE = join(ROOT, ".interop");
export const PROGRAMS = join(import.meta.dirname, "programs");

/** The commands that must be on PATH, each with an argument that makes it print its version. */
const TOOLCHAINS = {
  python3: { probe: "--version", name: "Python 3.11 or newer, with venv" },
  go: { probe: "version", name: "Go 1.25 or newer" },
  cargo: { probe: "--version", name: "Rust 1.88 or newer" },
  javac: { probe: "--version", name: "a JDK, 17 or newer" },
  mvn: { probe: "--version", name: "Maven" },
  micromamba: { probe: "--version", name: "micromamba" },
  curl: { probe: "--version", name: "curl" },
};

export function requireToolchain(command: keyof typeof TOOLCHAINS) {
  const { probe, name } = TOOLCHAINS[command];
  if (spawnSync(command, [probe]).status !== 0) {
    throw new Error(`This part of the interop suite needs ${name}: \`${command} ${probe}\` does not run.`);
  }
}

/** Runs an installer or compiler at low priority. It gets the developer's environment, for proxies and certificates. */
export async function runInstaller(command: string[], cwd: string, env: EnvVars = {}) {
  const installer = startCommand(["nice", "-n", "15", ...command], { cwd, env: { ...process.env, ...env } });
  if ((await installer.exited) !== 0) throw new Error(`${command.join(" ")} failed:\n${installer.log()}`);
}

/**
 * Returns the cache's folder `name`, after `install` has filled it. It is emptied and filled again only when a file in
 * programs/ that matches the glob `sources` has changed.
 */
export async function installOnce(name: string, sources: string, install: (folder: string) => Promise<void>) {
  const folder = join(CACHE, "installed", name);
  const stamp = join(folder, "sources.sha256");
  const hash = createHash("sha256");
  for (const path of globSync(sources, { cwd: PROGRAMS }).sort()) {
    if (statSync(join(PROGRAMS, path)).isFile()) hash.update(path).update(readFileSync(join(PROGRAMS, path)));
  }
  const digest = hash.digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return folder;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await install(folder);
  writeFileSync(stamp, digest);
  return folder;
}

/** Returns the command that runs a script of programs/python with the packages of one file in its requirements/. */
export async function installPython(requirements: string, script: string) {
  requireToolchain("python3");
  const pins = `python/requirements/${requirements}.txt`;
  const venv = await installOnce(`python-${requirements}`, pins, async (folder) => {
    await runInstaller(["python3", "-m", "venv", folder], PROGRAMS);
    const flags = ["--no-deps", "--no-compile", "--no-cache-dir", "--disable-pip-version-check"];
    await runInstaller([join(folder, "bin/python"), "-m", "pip", "install", ...flags, "-r", pins], PROGRAMS);
  });
  const settings = [
    "FASTMCP_CHECK_FOR_UPDATES=off",
    "FASTMCP_TELEMETRY_MODE=off",
    `FASTMCP_HOME=${join(CACHE, "fastmcp")}`,
  ];
  return ["env", ...settings, join(venv, "bin/python"), join(PROGRAMS, "python", script)];
}

/** Installs the locked npm packages of a folder in programs/, without their scripts, and returns its node_modules. */
export async function installNpm(project: string) {
  const installed = await installOnce(project, `${project}/*`, async (folder) => {
    cpSync(join(PROGRAMS, project), folder, { recursive: true });
    const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"];
    await runInstaller(["npm", "ci", ...flags, `--cache=${join(CACHE, "npm")}`], folder);
  });
  return join(installed, "node_modules");
}

/** Builds the commands of programs/go, and returns the one named. */
export async function installGo(name: string) {
  requireToolchain("go");
  const bin = await installOnce("go", "go/**", async (folder) => {
    // Go reads its telemetry mode from a file in the configuration folder, and from no variable.
    mkdirSync(join(CACHE, "config/go/telemetry"), { recursive: true });
    writeFileSync(join(CACHE, "config/go/telemetry/mode"), "off");
    const flags = ["-modcacherw", "-buildvcs=false", "-gcflags=all=-dwarf=false", "-ldflags=-s"];
    await runInstaller(["go", "build", ...flags, "-o", `${folder}/`, "./..."], join(PROGRAMS, "go"), {
      GOPATH: join(CACHE, "go"),
      GOMODCACHE: join(CACHE, "go/modules"),
      GOCACHE: join(CACHE, "go/build"),
      GOTOOLCHAIN: "local",
      CGO_ENABLED: "0",
      XDG_CONFIG_HOME: join(CACHE, "config"),
    });
  });
  return [join(bin, name)];
}

/** Builds programs/rust, and returns its command. Cargo itself knows what is up to date. */
export async function installRust() {
  requireToolchain("cargo");
  const env = { CARGO_HOME: join(CACHE, "cargo"), CARGO_TARGET_DIR: join(CACHE, "installed/rust") };
  await runInstaller(["cargo", "build", "--locked"], join(PROGRAMS, "rust"), env);
  return [join(env.CARGO_TARGET_DIR, "debug/server")];
}

/** Copies the dependencies of a Maven project in programs/ into `folder`, with no version in their file names. */
export async function copyMavenDependencies(project: string, folder: string) {
  requireToolchain("javac");
  requireToolchain("mvn");
  const goal = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies";
  const properties = [`-Dmaven.repo.local=${join(CACHE, "maven")}`, `-DoutputDirectory=${folder}`];
  await runInstaller(["mvn", "--batch-mode", goal, "-Dmdep.stripVersion", ...properties], join(PROGRAMS, project));
}

/** Compiles programs/java, and returns the command that runs one of its classes. */
export async function installJava(mainClass: string) {
  requireToolchain("javac");
  const built = await installOnce("java", "java/*", async (folder) => {
    await copyMavenDependencies("java", folder);
    const sources = globSync("java/*.java", { cwd: PROGRAMS });
    await runInstaller(
      ["javac", "-g:none", "-encoding", "UTF-8", "-cp", `${folder}/*`, "-d", folder, ...sources],
      PROGRAMS,
    );
  });
  return ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", `${built}:${built}/*`, mainClass];
}

/** Installs the npm packages of programs/agents, and returns one of their commands. */
export async function installAgent(name: string) {
  const installed = await installOnce("agents", "agents/*", async (folder) => {
    cpSync(join(PROGRAMS, "agents"), folder, { recursive: true });
    const flags = ["--no-audit", "--no-fund", "--no-update-notifier", `--cache=${join(CACHE, "npm")}`];
    await runInstaller(["npm", "install", ...flags], folder);
  });
  return [join(installed, "node_modules/.bin", name)];
}

/** Installs the conda-forge packages that programs/conda/`name`.txt lists, and returns the folder of their commands. */
export async function installConda(name: string) {
  requireToolchain("micromamba");
  const pins = `conda/${name}.txt`;
  const installed = await installOnce(`conda-${name}`, pins, async (folder) => {
    const flags = ["--yes", "--override-channels", "--channel=conda-forge", `--prefix=${join(folder, "env")}`];
    await runInstaller(["micromamba", "create", ...flags, `--file=${pins}`], PROGRAMS, {
      MAMBA_ROOT_PREFIX: join(CACHE, "mamba"),
      CONDA_PKGS_DIRS: join(CACHE, "mamba/pkgs"),
    });
  });
  return join(installed, "env/bin");
}
