CREATE TABLE `gateway_approvals` (
	`id` text PRIMARY KEY NOT NULL,
	`call_hash` text NOT NULL,
	`status` text NOT NULL,
	`owner_id` text NOT NULL,
	`bearer_id` text NOT NULL,
	`client` text NOT NULL,
	`client_type` text NOT NULL,
	`toolbox_id` text NOT NULL,
	`toolbox` text NOT NULL,
	`server` text NOT NULL,
	`tool` text NOT NULL,
	`is_repeat` integer NOT NULL,
	`created_at` integer NOT NULL,
	`expires_at` integer NOT NULL,
	`arguments` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `gateway_approvals_call` ON `gateway_approvals` (`call_hash`);--> statement-breakpoint
CREATE INDEX `gateway_approvals_owner` ON `gateway_approvals` (`owner_id`);