    // An integer key is stored as decimal text.
    internal static decimal ReadKey(PackValue v, decimal least, decimal most)
    {
        decimal n;
        if (!decimal.TryParse(v.AsString(), global::System.Globalization.NumberStyles.AllowLeadingSign,
            global::System.Globalization.CultureInfo.InvariantCulture, out n) || n < least || n > most) throw new misfitError();
        return n;
    }
