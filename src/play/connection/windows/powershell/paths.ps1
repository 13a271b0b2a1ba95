# Paths and files. These use .NET, to which [ and ] in a name mean nothing.

function Resolve-PathOption([string]$Text) {
  $path = [Environment]::ExpandEnvironmentVariables($Text).Replace([char]'\', [IO.Path]::DirectorySeparatorChar)
  # Alone, C: would mean the working folder.
  $full = [IO.Path]::GetFullPath(($path -replace '^[a-z]:$', '$0\'))
  if ($full.Length -le [IO.Path]::GetPathRoot($full).Length) { return $full }
  $full.TrimEnd([IO.Path]::DirectorySeparatorChar)
}

function Test-EndsInSlash([string]$Text) {
  $Text -match '[\\/]\z'
}

function Test-Attribute([IO.FileSystemInfo]$Entry, [IO.FileAttributes]$Attribute) {
  ($Entry.Attributes -band $Attribute) -ne 0
}

function Set-ReadOnly([IO.FileSystemInfo]$Entry, [bool]$IsReadOnly) {
  if ((Test-Attribute $Entry ReadOnly) -eq $IsReadOnly) { return }
  $Entry.Attributes = $Entry.Attributes -bxor [IO.FileAttributes]::ReadOnly
}

# The file, folder or link at a full path, or $null.
function Get-Entry([string]$Path) {
  $file = [IO.FileInfo]::new($Path)
  # Read as a property, it would hide an error such as a denied access.
  if ([int]$file.get_Attributes() -eq -1) { return $null }
  if (Test-Attribute $file Directory) { [IO.DirectoryInfo]::new($Path) } else { $file }
}

function Test-Link([IO.FileSystemInfo]$Entry) {
  (Test-Attribute $Entry ReparsePoint) -and $Entry.LinkType -in 'SymbolicLink', 'Junction'
}

function Get-LinkDestination([IO.FileSystemInfo]$Link) {
  $folder = [IO.Path]::GetDirectoryName($Link.FullName)
  # Windows PowerShell gives \\server\share as UNC\server\share.
  $target = [string]@($Link.Target)[0] -replace '^UNC\\', '\\'
  [IO.Path]::GetFullPath([IO.Path]::Combine($folder, $target))
}

# The path that is left when every link at its end has been followed.
function Resolve-Link([string]$Path) {
  $mostLinks = 63
  foreach ($count in 0..$mostLinks) {
    $entry = Get-Entry $Path
    if ($null -eq $entry -or -not (Test-Link $entry)) { return $Path }
    $Path = Get-LinkDestination $entry
  }
  throw "the links at '$Path' go round in a circle"
}

function Get-Checksum([string]$Path, [string]$Algorithm = 'sha1') {
  # These classes, unlike the managed ones, are allowed under the FIPS policy.
  $hasher = New-Object "Security.Cryptography.${Algorithm}CryptoServiceProvider"
  $file = [IO.File]::Open($Path, 'Open', 'Read', 'ReadWrite, Delete')
  try {
    [BitConverter]::ToString($hasher.ComputeHash($file)).Replace('-', '').ToLowerInvariant()
  } finally {
    $file.Dispose()
    $hasher.Dispose()
  }
}

# A link goes, and what it leads to stays.
function Remove-Entry([IO.FileSystemInfo]$Entry) {
  if (-not (Test-Link $Entry)) {
    Set-ReadOnly $Entry $false
    if ($Entry -is [IO.DirectoryInfo] -and -not (Test-Attribute $Entry ReparsePoint)) {
      foreach ($inner in $Entry.GetFileSystemInfos()) { Remove-Entry $inner }
    }
  }
  $Entry.Delete()
}

# Tells whether the folder was missing.
function Confirm-Folder([string]$Path, [bool]$IsCheckMode) {
  $entry = Get-Entry $Path
  if ($entry -is [IO.FileInfo]) { throw "'$Path' is a file, and cannot be made a folder" }
  if ($null -eq $entry -and -not $IsCheckMode) { $null = [IO.Directory]::CreateDirectory($Path) }
  $null -eq $entry
}
