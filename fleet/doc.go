// Package fleet keeps many servers on one catalogue, through NATS JetStream.
//
// A release is a checked release copy of a registry. A channel, such as "canary"
// or "live", points at one release and remembers a few earlier ones. A follower
// is a server that serves whatever its channel points at.
//
//	Publish ─1─▶ NAME-releases  (object store) ─4─▶ Follower ─▶ local copy
//	        ─2─▶ NAME-channels  (key-value)    ─3─▶    │
//	Status  ◀─── NAME-servers   (key-value)    ◀─5─────┘
//
// An object is named by its SHA-256, and is read back before the channel moves
// to it by compare-and-swap. A follower checks that hash, then the file, then
// lets its views and its validator judge the data; only then does it replace the
// local copy and serve it, as a hot reload. Whatever fails, the last good
// release goes on serving, also across a restart while NATS is down.
//
// [Fleet.Await] waits for a channel's servers, and [Fleet.Promote] then gives the
// same bytes to another channel.
//
// Servers change over within moments of each other, not at one instant.
// Followers create no JetStream consumers, so no limit on those bounds a fleet.
package fleet
