global using static System.Math;
using System;
using Files = System.IO;

class Log : IDisposable { public void Dispose() { } }
