/** Labels and annotations that Keelson writes. They are stored data. */
export const Marks = {
  /** On a Secret: its keys, sorted and comma-separated, because write-only data leaves no trace in state. */
  secretKeys: "keelson/keys",
  /** On a Secret: the revision of its data. It is written with the data, so it tells whether a write took place. */
  secretRevision: "keelson/revision",
  /** On a Secret: `generated` when a rewrite would make a new random value. */
  secretOrigin: "keelson/origin",
  /** On a pod template: a hash of the ConfigMaps and Secret revisions that the pods read. */
  configHash: "keelson/config-hash",
  /** On a policy: what the user said that it is for. */
  description: "keelson/description",
} as const;

/** The field manager of patches and manifests. Typed resources write as `HashiCorp`. */
export const FIELD_MANAGER = "keelson";
