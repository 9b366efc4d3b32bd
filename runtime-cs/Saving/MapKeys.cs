namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Globalization;

    /// <summary>The order of boxed map keys, and their text in saves and paths.</summary>
    internal static class MapKeys
    {
        public static int Compare(Shape shape, object a, object b)
        {
            if (shape.Type.IsText) return Compare(a.ToString(), b.ToString(), shape.Code == Code.Name);
            ulong sign = IntegerProbe.SignBit(shape.Size, shape.Type.Order);
            return (shape.Boxing.Unbox(a).Low ^ sign).CompareTo(shape.Boxing.Unbox(b).Low ^ sign);
        }

        /// <summary>Puts keys and their items in key order. False if a key comes twice.</summary>
        public static bool Sort<T>(Shape shape, object[] keys, T[] items)
        {
            if (Rise(shape, keys)) return true;
            Array.Sort(keys, items, Comparer<object>.Create((a, b) => Compare(shape, a, b)));
            return Rise(shape, keys);
        }

        /// <summary>A dictionary's keys and items, in key order.</summary>
        public static (object[] Keys, object[] Items) Sorted(Shape shape, IDictionary map)
        {
            object[] keys = new object[map.Count], items = new object[map.Count];
            int count = 0;
            foreach (DictionaryEntry entry in map) (keys[count], items[count++]) = (entry.Key, entry.Value);
            Sort(shape, keys, items);
            return (keys, items);
        }

        public static string TextOf(Shape shape, object key)
        {
            if (shape.Type.IsText) return key.ToString();
            ulong bits = shape.Boxing.Unbox(key).Low;
            if (shape.Members is null) return TextOf(shape.Integer(bits));
            if (!shape.Members.IsFlags) return shape.Members.NameOf(bits);
            return bits == 0 ? "0" : string.Join("|", shape.Members.Parts(bits).ConvertAll(TextOf));
        }

        /// <summary>The text of a symbol, or an integer in decimal.</summary>
        public static string TextOf(Document part) => part.Text ?? (part.Kind == DocumentKind.Negative
            ? ((long)part.Bits).ToString(CultureInfo.InvariantCulture)
            : part.Bits.ToString(CultureInfo.InvariantCulture));

        /// <summary>The key that text stands for, or null.</summary>
        public static object Parse(Shape shape, string text)
        {
            if (shape.Type.IsText) return shape.Code == Code.Name ? new Name(text) : (object)text;
            if (shape.Members is null) return Integer(text) is Document number ? shape.Narrow(number) : null;
            ulong? value = shape.Members.IsFlags
                ? shape.Members.Join(new List<string>(text.Split('|')).ConvertAll(FlagsPart))
                : shape.Members.ValueOf(text);
            return value is null ? null : shape.Boxing.Box(value.Value);
        }

        /// <summary>An integer that is spelt in its one plain way.</summary>
        public static Document? Integer(string text)
        {
            Document number;
            if (long.TryParse(text, NumberStyles.AllowLeadingSign, CultureInfo.InvariantCulture, out long signed))
                number = Document.Signed(signed);
            else if (ulong.TryParse(text, NumberStyles.None, CultureInfo.InvariantCulture, out ulong unsigned))
                number = Document.Unsigned(unsigned);
            else return null;
            return TextOf(number) == text ? number : (Document?)null;
        }

        /// <summary>Whether a model's map can have this key.</summary>
        public static bool FitsPath(Shape shape, object key)
        {
            if (!shape.Type.IsText) return true;
            string text = key?.ToString();
            if (string.IsNullOrEmpty(text)) return false;
            foreach (char unit in text)
                if (unit is not (>= 'A' and <= 'Z' or >= 'a' and <= 'z' or >= '0' and <= '9' or '_' or '-'))
                    return false;
            return true;
        }

        private static Document FlagsPart(string text) => Integer(text) ?? Document.Symbol(text);

        private static bool Rise(Shape shape, object[] keys)
        {
            for (int i = 1; i < keys.Length; i++)
                if (Compare(shape, keys[i - 1], keys[i]) >= 0) return false;
            return true;
        }

        private static int Compare(string a, string b, bool folds)
        {
            for (int i = 0; i < a.Length && i < b.Length; i++)
                if (a[i] != b[i] && Rank(a[i], folds) - Rank(b[i], folds) is int order and not 0) return order;
            return a.Length - b.Length;
        }

        /// <summary>In UTF-8, what surrogates stand for comes after all else.</summary>
        private static int Rank(char unit, bool folds) =>
            char.IsSurrogate(unit) ? unit + 0x10000 : folds ? (int)TextKey.Fold(unit) : unit;
    }
}
