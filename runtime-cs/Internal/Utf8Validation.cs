namespace Polyglot.Runtime.Internal
{
    internal static unsafe class Utf8Validation
    {
        /// <summary>Whether bytes that start at a multiple of 8 are well-formed UTF-8.</summary>
        public static bool IsValid(byte* at, int length)
        {
#if NET
            return System.Text.Unicode.Utf8.IsValid(new System.ReadOnlySpan<byte>(at, length));
#else
            for (byte* end = at + length; at < end;)
            {
                if (((nint)at & 7) == 0 && end - at >= 8 && (*(ulong*)at & 0x8080808080808080) == 0)
                {
                    at += 8;
                    continue;
                }
                int lead = *at++;
                if (lead < 0x80) continue;
                int rest = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
                if (lead < 0xC2 || lead > 0xF4 || end - at < rest) return false;
                // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
                if (*at < (lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80)) return false;
                if (*at > (lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF)) return false;
                for (; rest > 0; rest--)
                    if ((*at++ & 0xC0) != 0x80) return false;
            }
            return true;
#endif
        }
    }
}
