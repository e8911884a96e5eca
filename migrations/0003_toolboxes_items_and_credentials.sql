CREATE TABLE `credentials` (
	`holder_id` text NOT NULL,
	`server_id` text NOT NULL,
	`generation` integer,
	`scope` text,
	`challenge` text,
	PRIMARY KEY(`holder_id`, `server_id`)
);
--> statement-breakpoint
CREATE INDEX `credentials_by_server` ON `credentials` (`server_id`);--> statement-breakpoint
CREATE TABLE `toolbox_items` (
	`toolbox_id` text NOT NULL,
	`server_id` text NOT NULL,
	`slug` text NOT NULL,
	`enabled` integer NOT NULL,
	`approval` text NOT NULL,
	`rules` text NOT NULL,
	PRIMARY KEY(`toolbox_id`, `slug`),
	FOREIGN KEY (`toolbox_id`) REFERENCES `toolboxes`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `toolbox_items_by_server` ON `toolbox_items` (`server_id`,`toolbox_id`);--> statement-breakpoint
CREATE TABLE `toolboxes` (
	`id` text PRIMARY KEY NOT NULL,
	`owner_id` text NOT NULL,
	`slug` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `toolboxes_by_owner` ON `toolboxes` (`owner_id`,`slug`);--> statement-breakpoint
-- The id of a user is also the id of their default toolbox, and their holder id.
INSERT INTO `toolboxes` (`id`, `owner_id`, `slug`)
SELECT `id`, `id`, 'default' FROM (SELECT `id` FROM `users` UNION SELECT `user_id` FROM `bindings`);--> statement-breakpoint
-- A shelved binding held a key beside a full toolbox. It becomes a disabled item only if it also holds rules.
INSERT INTO `toolbox_items` (`toolbox_id`, `server_id`, `slug`, `enabled`, `approval`, `rules`)
SELECT `user_id`, `server_id`, `slug`, `enabled`, `approval`, `rules` FROM `bindings`
WHERE NOT `shelved` OR `rules` <> '{}';--> statement-breakpoint
INSERT INTO `credentials` (`holder_id`, `server_id`, `generation`, `scope`, `challenge`)
SELECT `user_id`, `server_id`, `generation`, `audience`, `challenge` FROM `bindings`
WHERE `shelved` OR `generation` IS NOT NULL OR `challenge` IS NOT NULL;--> statement-breakpoint
DROP TABLE `bindings`;--> statement-breakpoint
-- Earlier code goes on reading this view until it is replaced, and its writes fail. The view has subqueries instead of
-- a join, because SQLite would build all of a joined view for each query that left-joins it.
CREATE VIEW `bindings` AS
SELECT `toolbox_id` AS `user_id`, `server_id`, `slug`, `enabled`, 0 AS `shelved`, `approval`, `rules`,
	(SELECT `generation` FROM `credentials` WHERE `holder_id` = item.`toolbox_id` AND `server_id` = item.`server_id`) AS `generation`,
	(SELECT `scope` FROM `credentials` WHERE `holder_id` = item.`toolbox_id` AND `server_id` = item.`server_id`) AS `audience`,
	(SELECT `challenge` FROM `credentials` WHERE `holder_id` = item.`toolbox_id` AND `server_id` = item.`server_id`) AS `challenge`
FROM `toolbox_items` item;
