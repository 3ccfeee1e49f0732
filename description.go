package itemreg

// Description returns what [Tx.Describe] has set.
func (tx *Tx) Description() (author, message string) { return tx.author, tx.message }
