# The Flex Template, a nightly launch of it, and the two accounts that they need. See docs/deploying.md.

terraform {
  required_version = ">= 1.5"
  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "~> 7.0"
    }
  }
}

provider "google" {
  project = var.project
  region  = var.region
}

locals {
  image_parts   = split("/", var.image)
  output_bucket = split("/", var.parameters.output)[2]
  read_buckets  = toset(flatten([for value in values(var.parameters) : regexall("gs://([a-z0-9._-]+)", value)]))

  environment = {
    serviceAccountEmail = google_service_account.worker.email
    sdkContainerImage   = var.image
    stagingLocation     = "gs://${google_storage_bucket.work.name}/staging"
    tempLocation        = "gs://${google_storage_bucket.work.name}/temp"
    machineType         = var.machine_type
    maxWorkers          = var.max_workers
    subnetwork          = var.subnetwork
    ipConfiguration     = var.subnetwork == null ? null : "WORKER_IP_PRIVATE"
  }
}

resource "google_project_service" "needed" {
  for_each           = toset(["cloudscheduler", "compute", "dataflow", "iam"])
  service            = "${each.key}.googleapis.com"
  disable_on_destroy = false
}

# The template

resource "google_storage_bucket" "work" {
  name                        = "${var.project}-sdsum-work"
  location                    = var.region
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  force_destroy               = true

  soft_delete_policy {
    retention_duration_seconds = 0
  }

  lifecycle_rule {
    action {
      type = "Delete"
    }
    condition {
      age            = 14
      matches_prefix = ["staging/", "temp/"]
    }
  }
}

resource "google_storage_bucket_object" "template" {
  bucket = google_storage_bucket.work.name
  name   = "template.json"
  content = jsonencode({
    image              = var.image
    sdkInfo            = { language = "PYTHON" }
    metadata           = jsondecode(file("${path.module}/metadata.json"))
    defaultEnvironment = local.environment
  })
}

# The launcher and the workers read the archive and write the dataset.

resource "google_service_account" "worker" {
  account_id = "sdsum-worker"
  depends_on = [google_project_service.needed]
}

# roles/dataflow.worker without its storage permissions, which would reach every bucket of the project.
resource "google_project_iam_custom_role" "worker" {
  role_id = "sdsumWorker"
  title   = "sdsum Dataflow worker"
  permissions = [
    "autoscaling.sites.readRecommendations",
    "autoscaling.sites.writeMetrics",
    "autoscaling.sites.writeState",
    "compute.instanceGroupManagers.update",
    "compute.instances.delete",
    "compute.instances.setDiskAutoDelete",
    "dataflow.jobs.get",
    "dataflow.shuffle.read",
    "dataflow.shuffle.write",
    "dataflow.workItems.lease",
    "dataflow.workItems.sendMessage",
    "dataflow.workItems.update",
    "logging.logEntries.create",
    "logging.logEntries.route",
    "monitoring.timeSeries.create",
  ]
  depends_on = [google_project_service.needed]
}

resource "google_project_iam_member" "worker" {
  project = var.project
  role    = google_project_iam_custom_role.worker.name
  member  = google_service_account.worker.member
}

resource "google_artifact_registry_repository_iam_member" "worker" {
  location   = trimsuffix(local.image_parts[0], "-docker.pkg.dev")
  project    = local.image_parts[1]
  repository = local.image_parts[2]
  role       = "roles/artifactregistry.reader"
  member     = google_service_account.worker.member
}

resource "google_storage_bucket_iam_member" "worker_reads" {
  for_each = setsubtract(local.read_buckets, [local.output_bucket])
  bucket   = each.key
  role     = "roles/storage.objectViewer"
  member   = google_service_account.worker.member
}

resource "google_storage_bucket_iam_member" "worker_writes" {
  for_each = { output = local.output_bucket, work = google_storage_bucket.work.name }
  bucket   = each.value
  role     = "roles/storage.objectUser"
  member   = google_service_account.worker.member
}

# For storage.buckets.get, which Dataflow and Beam ask of the buckets that they write to.
resource "google_storage_bucket_iam_member" "worker_inspects" {
  for_each = { output = local.output_bucket, work = google_storage_bucket.work.name }
  bucket   = each.value
  role     = "roles/storage.legacyBucketReader"
  member   = google_service_account.worker.member
}

# The scheduler starts jobs as the worker, and has no role on the archive or the dataset.

resource "google_service_account" "scheduler" {
  account_id = "sdsum-scheduler"
  depends_on = [google_project_service.needed]
}

resource "google_project_iam_member" "scheduler" {
  project = var.project
  role    = "roles/dataflow.developer"
  member  = google_service_account.scheduler.member
}

resource "google_service_account_iam_member" "scheduler" {
  service_account_id = google_service_account.worker.name
  role               = "roles/iam.serviceAccountUser"
  member             = google_service_account.scheduler.member
}

resource "google_storage_bucket_iam_member" "scheduler" {
  bucket = google_storage_bucket.work.name
  role   = "roles/storage.objectUser"
  member = google_service_account.scheduler.member
}

resource "google_cloud_scheduler_job" "nightly" {
  name      = "sdsum-nightly"
  schedule  = var.schedule
  time_zone = var.time_zone

  http_target {
    http_method = "POST"
    uri         = "https://dataflow.googleapis.com/v1b3/projects/${var.project}/locations/${var.region}/flexTemplates:launch"
    headers     = { Content-Type = "application/json" }
    body = base64encode(jsonencode({
      launchParameter = {
        jobName              = "sdsum-nightly" # only one job of a name can be active, so nights never overlap
        containerSpecGcsPath = "gs://${google_storage_bucket.work.name}/${google_storage_bucket_object.template.name}"
        parameters           = var.parameters
        environment          = local.environment
      }
    }))

    oauth_token {
      service_account_email = google_service_account.scheduler.email
    }
  }
}
