PRAGMA foreign_keys=OFF;--> statement-breakpoint
CREATE TABLE `__new_client_secrets` (
	`server_id` text NOT NULL,
	`audience` text NOT NULL,
	`sealed` text NOT NULL,
	PRIMARY KEY(`server_id`, `audience`),
	FOREIGN KEY (`server_id`) REFERENCES `servers`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
INSERT INTO `__new_client_secrets`("server_id", "audience", "sealed") SELECT "server_id", "audience", "sealed" FROM `client_secrets`;--> statement-breakpoint
DROP TABLE `client_secrets`;--> statement-breakpoint
ALTER TABLE `__new_client_secrets` RENAME TO `client_secrets`;--> statement-breakpoint
PRAGMA foreign_keys=ON;