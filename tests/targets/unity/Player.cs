// Does what Unity would: the menu item, then Start, then Update on each frame.

using System;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Threading;
using Game;
using GameInUnity;
using UnityEngine;

static void Send(object target, string message) =>
    target.GetType().GetMethod(message, BindingFlags.NonPublic | BindingFlags.Instance).Invoke(target, null);

Application.streamingAssetsPath = "streaming";
RebuildMenu.ChooseCommand();
RebuildMenu.Rebuild();

var asset = new TextAsset { File = "streaming/main.pkg" };
var pinned = GCHandle.Alloc(asset.bytes, GCHandleType.Pinned);
var native = new Unity.Collections.NativeArray<byte> { Address = pinned.AddrOfPinnedObject(), Length = asset.bytes.Length };
var packages = new[] { Schema.Open(asset), Schema.Open(native), Schema.UnsafeOpen(native), await Schema.OpenStreamingAsset("main.pkg") };
Console.WriteLine($"items: {string.Join(" ", Array.ConvertAll(packages, package => package.All<ItemView>().Count))}");

Application.streamingAssetsPath = "jar:file://streaming";
var heroes = new Heroes { Data = new LiveData { Url = args[1] } };
Send(heroes, "Start");
while (true)
{
    Send(heroes.Data, "Update");
    Thread.Sleep(10);
}
