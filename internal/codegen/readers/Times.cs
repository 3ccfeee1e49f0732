    // Reads digits that may have a point among them. More than 20 could overflow the sums below.
    static decimal Number(string text)
    {
        decimal n;
        if (text.Length > 20 || !decimal.TryParse(text, global::System.Globalization.NumberStyles.AllowDecimalPoint,
            global::System.Globalization.CultureInfo.InvariantCulture, out n)) throw new misfitError();
        return n;
    }

    // A day, or a moment such as 2026-12-26T18:30:00.5Z. What is finer than a tick is cut.
    internal static global::System.DateTime? ReadTime(PackValue v)
    {
        string text = ReadString(v);
        if (text == null) return null;
        if (text.Length == 10) text += "T00:00:00Z";
        global::System.DateTime time;
        if (text.Length < 20 || text[text.Length - 1] != 'Z' || text.Length > 20 && text[19] != '.' ||
            !global::System.DateTime.TryParseExact(text.Substring(0, 19), "yyyy'-'MM'-'dd'T'HH':'mm':'ss",
                global::System.Globalization.CultureInfo.InvariantCulture, global::System.Globalization.DateTimeStyles.None, out time))
        {
            throw new misfitError();
        }
        long ticks = (long)(Number("0" + text.Substring(19, text.Length - 20)) * global::System.TimeSpan.TicksPerSecond);
        return new global::System.DateTime(time.Ticks + ticks, global::System.DateTimeKind.Utc);
    }

    // A length such as -1h30m0.5s. What is finer than a tick is cut, but something must be left.
    internal static global::System.TimeSpan ReadLength(PackValue v)
    {
        const decimal MostSeconds = long.MaxValue / global::System.TimeSpan.TicksPerSecond;
        string text = ReadString(v) ?? "0s";
        bool negative = text != "" && text[0] == '-';
        decimal seconds = 0;
        int start = negative ? 1 : 0;
        do
        {
            int unit = text.IndexOfAny(new[] { 'h', 'm', 's' }, start);
            if (unit < 0) throw new misfitError();
            seconds += Number(text.Substring(start, unit - start)) * (text[unit] == 'h' ? 3600 : text[unit] == 'm' ? 60 : 1);
            if (seconds > MostSeconds) throw new misfitError();
            start = unit + 1;
        } while (start < text.Length);
        long ticks = (long)(seconds * global::System.TimeSpan.TicksPerSecond);
        if (ticks == 0 && seconds != 0) throw new misfitError();
        return new global::System.TimeSpan(negative ? -ticks : ticks);
    }
