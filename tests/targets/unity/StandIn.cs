// The parts of Unity's API that the package uses, with the signatures that Unity documents.

using System;
using System.Collections.Generic;
using System.IO;

namespace UnityEngine
{
    public class MonoBehaviour { }
    public class AddComponentMenu : Attribute { public AddComponentMenu(string menuName) { } }
    public class TextAsset { public string File; public byte[] bytes => System.IO.File.ReadAllBytes(File); }
    public static class Application { public static string streamingAssetsPath { get; set; } }
    public class AsyncOperation { public event Action<AsyncOperation> completed { add => value(this); remove { } } }

    public static class Debug
    {
        public static void Log(object message) => Console.WriteLine(message);
        public static void LogWarning(object message) => Console.WriteLine($"warning: {message}");
        public static void LogError(object message) => Console.WriteLine($"error: {message}");
    }

    public struct Vector2 { public float x, y; public Vector2(float x, float y) => this = default; }
    public struct Vector3 { public float x, y, z; public Vector3(float x, float y, float z) => this = default; }
    public struct Vector4 { public float x, y, z, w; public Vector4(float x, float y, float z, float w) => this = default; }
    public struct Vector2Int { public int x, y; public Vector2Int(int x, int y) => this = default; }
    public struct Vector3Int { public int x, y, z; public Vector3Int(int x, int y, int z) => this = default; }
    public struct Quaternion { public float x, y, z, w; public Quaternion(float x, float y, float z, float w) => this = default; }
    public struct Color { public float r, g, b, a; public Color(float r, float g, float b, float a) => this = default; }
}

namespace UnityEngine.Networking
{
    public class DownloadHandler { public byte[] data { get; internal set; } }

    public class UnityWebRequest : IDisposable
    {
        public enum Result { InProgress, Success, ConnectionError, ProtocolError, DataProcessingError }

        private string _file;
        public Result result => File.Exists(_file) ? Result.Success : Result.ProtocolError;
        public string error => "not found";
        public DownloadHandler downloadHandler => new DownloadHandler { data = File.ReadAllBytes(_file) };
        public static UnityWebRequest Get(string uri) => new UnityWebRequest { _file = uri.Replace("jar:file://", "") };
        public AsyncOperation SendWebRequest() => new AsyncOperation();
        public void Dispose() { }
    }
}

namespace Unity.Collections
{
    public struct NativeArray<T> where T : struct { public IntPtr Address; public int Length { get; set; } }
}

namespace Unity.Collections.LowLevel.Unsafe
{
    public static class NativeArrayUnsafeUtility
    {
        public static unsafe void* GetUnsafeReadOnlyPtr<T>(this NativeArray<T> array) where T : struct => (void*)array.Address;
    }
}

namespace UnityEditor
{
    public class MenuItem : Attribute { public MenuItem(string itemName) { } }
    public static class AssetDatabase { public static void Refresh() { } }

    public static class EditorUtility
    {
        public static string OpenFolderPanel(string title, string folder, string defaultName) => "game";
        public static string OpenFilePanel(string title, string directory, string extension) => Environment.GetCommandLineArgs()[1];
    }

    public static class EditorUserSettings
    {
        private static readonly Dictionary<string, string> Values = new Dictionary<string, string>();
        public static string GetConfigValue(string name) => Values.GetValueOrDefault(name);
        public static void SetConfigValue(string name, string value) => Values[name] = value;
    }
}

namespace UnityEditor.PackageManager
{
    public class PackageInfo
    {
        public string resolvedPath => Path.GetFullPath("out/unity");
        public static PackageInfo FindForAssembly(System.Reflection.Assembly assembly) => new PackageInfo();
    }
}
