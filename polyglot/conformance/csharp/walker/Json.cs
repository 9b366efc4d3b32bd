using System;
using System.Globalization;
using System.Numerics;
using System.Text;
using Polyglot.Runtime;

/// <summary>Writes readings as JSON. Each value is followed by a comma, which the end of its list takes back.</summary>
internal sealed class Json
{
    private static readonly UTF8Encoding Strict = new UTF8Encoding(false, true);

    private byte[] _bytes = new byte[1 << 16];

    /// <summary>Set it back to drop what was written since.</summary>
    public int Length;

    public byte[] Take()
    {
        byte[] taken = _bytes.AsSpan(0, Length).ToArray();
        Length = 0;
        return taken;
    }

    public void Begin() => Append('[');

    public void End()
    {
        if (_bytes[Length - 1] == ',') Length--;
        Word("]");
    }

    public void EndLine() => _bytes[Length - 1] = (byte)'\n';

    public void Null() => Word("null");

    public void Error(Exception error) => Text(Encoding.UTF8.GetBytes($"{error.GetType().Name}: {error.Message}"));

    public void Signed(long value)
    {
        if (value < 0) Append('-');
        Unsigned((ulong)(value < 0 ? -value : value));
    }

    public void Unsigned(ulong value)
    {
        int first = Length;
        do Append('0' + (int)(value % 10));
        while ((value /= 10) != 0);
        Array.Reverse(_bytes, first, Length - first);
        Append(',');
    }

    public void Put(bool value) => Unsigned(value ? 1u : 0u);

    public void Put(float value) => Unsigned((uint)BitConverter.SingleToInt32Bits(value));

    public void Put(double value) => Unsigned((ulong)BitConverter.DoubleToInt64Bits(value));

    public void Put(Fixed value) => Signed(value.Millionths);

    public void Big(BigInteger value) => Word(value.ToString(CultureInfo.InvariantCulture));

    public void Put(Utf8Text text) => Text(text.Span);

    public void Put(NameView name) => Text(name.Span);

    public void Put(string text) => Text(Strict.GetBytes(text));

    public void Put(Name name) => Put(name.ToString());

    public void Put(Vec2 v) => Floats(v.X, v.Y);

    public void Put(Vec3 v) => Floats(v.X, v.Y, v.Z);

    public void Put(Vec4 v) => Floats(v.X, v.Y, v.Z, v.W);

    public void Put(Quat v) => Floats(v.X, v.Y, v.Z, v.W);

    public void Put(Rgba v) => Floats(v.R, v.G, v.B, v.A);

    public void Put(IVec2 v) => Integers(v.X, v.Y);

    public void Put(IVec3 v) => Integers(v.X, v.Y, v.Z);

    public void Put(CurveView curve) => Keys(curve.Keys.ToArray());

    public void Put(Curve curve) => Keys(curve.Keys);

    public void Put(ResourceView file)
    {
        if (file.IsNull) Null();
        else File(file.Path, file.Length, file.Span);
    }

    public void Put(Resource file)
    {
        if (file is null) Null();
        else File(file.Path, file.Bytes.Length, file.Bytes);
    }

    private unsafe void File(string path, int length, ReadOnlySpan<byte> bytes)
    {
        Begin();
        Put(path);
        Signed(length);
        fixed (byte* start = bytes) Unsigned(Polyglot.Runtime.Internal.XxHash64.Hash(start, bytes.Length));
        End();
    }

    private void Keys(CurveKey[] keys)
    {
        Begin();
        foreach (CurveKey key in keys) Floats(key.Time, key.Value, key.TangentIn, key.TangentOut);
        End();
    }

    private void Floats(params float[] values)
    {
        Begin();
        foreach (float value in values) Put(value);
        End();
    }

    private void Integers(params int[] values)
    {
        Begin();
        foreach (int value in values) Signed(value);
        End();
    }

    private void Text(ReadOnlySpan<byte> text)
    {
        // A faulty accessor can give any bytes. This throws for those that would spoil the whole line.
        Strict.GetCharCount(text);
        Append('"');
        foreach (byte unit in text)
        {
            if (unit >= ' ' && unit != '"' && unit != '\\') Append(unit);
            else foreach (char escape in $"\\u{unit:X4}") Append(escape);
        }
        Word("\"");
    }

    private void Word(string word)
    {
        foreach (char letter in word) Append(letter);
        Append(',');
    }

    private void Append(int unit)
    {
        if (Length == _bytes.Length) Array.Resize(ref _bytes, 2 * Length);
        _bytes[Length++] = (byte)unit;
    }
}
