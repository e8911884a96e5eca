CREATE TABLE `limited_categories` (
	`audience_id` text PRIMARY KEY NOT NULL,
	`by_server` text NOT NULL
);
--> statement-breakpoint
DROP INDEX `categories_by_size`;--> statement-breakpoint
DROP INDEX `servers_limited_by_owner`;--> statement-breakpoint
INSERT INTO `limited_categories`
SELECT audience, json_group_object(id, category) FROM servers
JOIN (SELECT id, owner_id AS audience FROM servers UNION SELECT server_id, team_id FROM server_teams) USING (id)
WHERE limited AND status = 'published' AND category IS NOT NULL AND audience IS NOT NULL GROUP BY audience;
