namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Globalization;

    /// <summary>What the bridges to JSON libraries share, so that both read and write the same values.</summary>
    internal static class JsonText
    {
        /// <summary>The text after any byte order mark.</summary>
        public static string Content(string json) => Document.IsUnicode(json)
            ? json.Length > 0 && json[0] == '\uFEFF' ? json.Substring(1) : json
            : throw ModelException.Damaged("it has half a surrogate pair");

        public static Document ParseNumber(string text)
        {
            if (MapKeys.Integer(text == "-0" ? "0" : text) is Document integer) return integer;
            if (!double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out double real)
                || double.IsInfinity(real)) throw ModelException.Damaged("a number is too large");
            // Mono drops the sign of zero.
            return Document.Double(real == 0 && text[0] == '-' ? BitConverter.Int64BitsToDouble(long.MinValue) : real);
        }

        /// <summary>The content of the string that stands for a document, or null if it is no string in JSON.</summary>
        public static string StringOf(Document document)
        {
            if (document.Bytes != null) return Convert.ToBase64String(document.Bytes);
            if (!document.IsFloat || double.IsFinite(document.Real)) return document.Text;
            return double.IsNaN(document.Real) ? "nan" : document.Real > 0 ? "inf" : "-inf";
        }

        /// <summary>Null, a bool or a finite number.</summary>
        public static string Literal(Document document)
        {
            if (document.IsNull) return "null";
            if (document.Kind == DocumentKind.Bool) return document.Bits == 0 ? "false" : "true";
            if (document.IsInteger) return MapKeys.TextOf(document);
            double real = document.Real;
            if (real == 0) return double.IsNegative(real) ? "-0.0" : "0.0";
            bool isSingle = document.Kind == DocumentKind.Single;
            string text = isSingle
                ? ((float)real).ToString("R", CultureInfo.InvariantCulture)
                : real.ToString("R", CultureInfo.InvariantCulture);
            // Reading goes by way of an f64, which can round a short f32 to its neighbour.
            double read = double.Parse(text, CultureInfo.InvariantCulture);
            if ((isSingle ? (float)read : read) != real) text = real.ToString("G17", CultureInfo.InvariantCulture);
            return text.IndexOf('.') < 0 && text.IndexOf('E') < 0 ? text + ".0" : text;
        }
    }
}
