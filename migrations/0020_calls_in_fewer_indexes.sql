DROP INDEX `audit_entries_by_time`;--> statement-breakpoint
DROP INDEX `audit_entries_by_team_time`;--> statement-breakpoint
DROP INDEX `audit_entries_by_server_time`;--> statement-breakpoint
DROP INDEX `audit_entries_by_server_team_time`;--> statement-breakpoint
DROP INDEX `audit_entries_by_actor_time`;--> statement-breakpoint
DROP INDEX `audit_entries_by_actor_team_time`;--> statement-breakpoint
DROP INDEX `audit_entries_by_actor_server_time`;--> statement-breakpoint
DROP INDEX `audit_entries_by_actor_server_team_time`;--> statement-breakpoint
CREATE INDEX `audit_entries_by_time` ON `audit_entries` (`at`) WHERE action <> 'tool.called';--> statement-breakpoint
CREATE INDEX `audit_entries_by_team_time` ON `audit_entries` (`team`,`at`) WHERE team is not null and action <> 'tool.called';--> statement-breakpoint
CREATE INDEX `audit_entries_by_server_time` ON `audit_entries` (`server`,`at`) WHERE server is not null and action <> 'tool.called';--> statement-breakpoint
CREATE INDEX `audit_entries_by_server_team_time` ON `audit_entries` (`team`,`server`,`at`) WHERE team is not null and server is not null and action <> 'tool.called';--> statement-breakpoint
CREATE INDEX `audit_entries_by_actor_time` ON `audit_entries` (`actor`,`at`) WHERE actor is not null and action <> 'tool.called';--> statement-breakpoint
CREATE INDEX `audit_entries_by_actor_team_time` ON `audit_entries` (`team`,`actor`,`at`) WHERE team is not null and actor is not null and action <> 'tool.called';--> statement-breakpoint
CREATE INDEX `audit_entries_by_actor_server_time` ON `audit_entries` (`server`,`actor`,`at`) WHERE server is not null and actor is not null and action <> 'tool.called';--> statement-breakpoint
CREATE INDEX `audit_entries_by_actor_server_team_time` ON `audit_entries` (`team`,`server`,`actor`,`at`) WHERE team is not null and server is not null and actor is not null and action <> 'tool.called';