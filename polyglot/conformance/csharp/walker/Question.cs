using System;
using System.Globalization;
using System.Text;

/// <summary>
/// The words of a question, read in turn. Integers are decimal; text is `x` and its UTF-8 in hexadecimal.
/// </summary>
internal sealed class Question
{
    private readonly string[] _words;
    private int _next;

    public Question(string line, bool inUtf8)
    {
        _words = line.Split(' ');
        InUtf8 = inUtf8;
    }

    /// <summary>Whether to hand text to the API as bytes, not as strings.</summary>
    public bool InUtf8 { get; }

    public string Word() => _words[_next++];

    /// <summary>The low 64 bits.</summary>
    public long Integer()
    {
        string word = Word();
        return word[0] == '-'
            ? long.Parse(word, CultureInfo.InvariantCulture)
            : (long)ulong.Parse(word, CultureInfo.InvariantCulture);
    }

    public float Single() => BitConverter.Int32BitsToSingle((int)Integer());

    public double Double() => BitConverter.Int64BitsToDouble(Integer());

    public string Text() => Encoding.UTF8.GetString(Bytes());

    public byte[] Bytes()
    {
        string word = Word();
        var bytes = new byte[word.Length / 2];
        for (int i = 0; i < bytes.Length; i++) bytes[i] = Convert.ToByte(word.Substring(1 + 2 * i, 2), 16);
        return bytes;
    }
}
